package bulkcall

import (
	"context"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// outstandingTasks holds the tasks that have been taken from the input and not yet yielded. It
// decides which of them is yielded next. Only the consumer's goroutine calls its methods.
type outstandingTasks[T, R any] interface {
	// Next removes and returns the task to yield, if that has settled.
	Next() (t inputTask[T, R], ready bool)
	// Len returns how many tasks the consumer could wait for, after Next has found none ready.
	Len() int
	// Wait returns once Next may have a task, or else the error of ctx. Len must be positive.
	Wait(ctx context.Context, caller *poolimpl.Caller) error
	// Cancel cancels all the tasks. The call's context must have ended.
	Cancel()
}

// windowLoop yields the outcomes of one iteration over a Map, a MapUnordered or a Stream.
type windowLoop[T, R any] struct {
	runner      Runner[T, R]
	call        *bulkCall
	caller      poolimpl.Caller
	outstanding outstandingTasks[T, R]
	yield       func(pools.Item[T, R], error) bool

	// consumerSubmits says that the goroutine which runs the loop also submits the tasks, so that
	// no batch can fill while it waits.
	consumerSubmits bool
	// cancelled says that the call's context has ended and the outstanding tasks have been cancelled.
	cancelled bool
}

// yieldDownTo yields the outcomes that are ready, and waits for more until at most limit tasks are
// outstanding. It reports whether the consumer wants to go on.
func (w *windowLoop[T, R]) yieldDownTo(limit int) bool {
	for {
		next, ready := w.outstanding.Next()
		switch {
		case ready:
			item := pools.Item[T, R]{Index: next.index, Task: next.task, Result: next.Result}
			if !w.yield(item, next.ReadErr()) {
				return false
			}
		case w.outstanding.Len() <= limit:
			return true
		default:
			w.wait()
		}
	}
}

// wait returns once another outcome may be ready.
func (w *windowLoop[T, R]) wait() {
	if w.consumerSubmits {
		stopFlushing := w.runner.flush(w.call)
		defer stopFlushing()
	}
	if w.cancelled {
		_ = w.outstanding.Wait(context.Background(), &w.caller) // This context never ends, so there is no error.
		return
	}
	err := w.outstanding.Wait(w.call, &w.caller)
	if err != nil {
		// The queued tasks need not wait for their turn to be dropped.
		w.cancelled = true
		w.outstanding.Cancel()
	}
}

// yieldInterruption yields a last error if the end of the caller's ctx, or a shutdown, has cut the call short.
func (w *windowLoop[T, R]) yieldInterruption(ctx context.Context) {
	// The input may have stopped early because ctx ended, so that always counts.
	if err := ctx.Err(); err != nil {
		w.yield(pools.Item[T, R]{}, err)
	} else if w.call.interrupted.Load() {
		w.yield(pools.Item[T, R]{}, pools.ErrShutdown)
	}
}

// By default the window has a few tasks for each worker, so that none runs out of work, up to a limit.
const (
	windowPerWorker  = 4
	maxDefaultWindow = 1024
)

// window returns how many tasks may be outstanding: asked, or the default if that is not positive.
func (r Runner[T, R]) window(asked int) int {
	if asked > 0 {
		return asked
	}
	r.base.Lock()
	workers := r.base.Max
	r.base.Unlock()
	if r.base.Batcher() == nil {
		return windowPerWorker * min(workers, maxDefaultWindow/windowPerWorker)
	}
	// Two batches for each worker, so that one fills while the other runs.
	size := min(r.base.Batcher().BatchSize(), pools.Unbounded/2)
	return 2 * size * min(workers, pools.Unbounded/2/size)
}

// inputTask is a task that has been taken from the input, and whose outcome has yet to be yielded.
type inputTask[T, R any] struct {
	submission[R]
	index int
	task  T
}

// submitInput submits the task at an index of the input. If the pool refuses it for a reason that will
// hold for the later ones too, the call is marked as interrupted.
func (r Runner[T, R]) submitInput(call *bulkCall, index int, task T, origin poolimpl.Origin) inputTask[T, R] {
	t := r.submit(&call.BulkContext, task, origin)
	if t.isRefused() {
		_, refusal := t.PeekErr()
		if poolimpl.IsShutdown(refusal) || call.Err() != nil {
			call.interrupted.Store(true)
		}
	}
	return inputTask[T, R]{submission: t, index: index, task: task}
}

func submissionsOf[T, R any](tasks []inputTask[T, R]) []submission[R] {
	submissions := make([]submission[R], len(tasks))
	for i, t := range tasks {
		submissions[i] = t.submission
	}
	return submissions
}
