package bulkcall

import (
	"context"
	"iter"
	"runtime"
	"sync"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Stream is Map over a channel. A goroutine of its own reads and submits, so that neither a wait
// for input nor one for room holds up an outcome that is ready.
//
// It is no method of Runner, whose methods are all compiled for every pool, because Go cannot have a
// channel of a very large task.
func Stream[T, R any](ctx context.Context, r Runner[T, R], tasks <-chan T, window int) iter.Seq2[pools.Item[T, R], error] {
	window = r.window(window)
	return func(yield func(pools.Item[T, R], error) bool) {
		// The goroutine that submits the tasks must have the standing of the one that consumes them.
		caller := r.base.NewCaller()
		governing := ctx
		if caller.IsInside() {
			governing = r.base.Root.WithDescent(ctx, true)
		}
		s := &stream[T, R]{
			runner:  r,
			call:    r.newCall(governing),
			input:   tasks,
			closing: r.base.Refusing(r.base.Root.IsAncestorOf(governing)),
			window:  make(chan struct{}, window),
		}
		s.changed.L = &s.mu
		go s.submitInputs()
		loop := windowLoop[T, R]{runner: r, call: s.call, caller: caller, outstanding: s, yield: yield}
		// This is deferred, so that not even a panic in the loop's body leaves a task running.
		defer s.stop(ctx, &loop.caller)

		if loop.yieldDownTo(0) && !s.inputAborted {
			loop.yieldInterruption(ctx)
		}
	}
}

// stream is one iteration over a Stream. It is the outstandingTasks of that iteration's loop.
type stream[T, R any] struct {
	runner  Runner[T, R]
	call    *bulkCall
	input   <-chan T
	closing <-chan struct{} // closed once the pool refuses the stream's tasks
	window  chan struct{}   // has a token for each outstanding task, and takes no memory for them

	// head is the oldest outstanding task, if hasHead is set. Only the consumer uses the two.
	head    inputTask[T, R]
	hasHead bool

	// mu guards the rest, which the goroutine that reads the input hands to the consumer.
	mu          sync.Mutex
	changed     sync.Cond         // signalled when outstanding has grown, or inputDone is set
	outstanding []inputTask[T, R] // the tasks behind head, oldest first
	// inputDone says that the reading goroutine has ended. The fields below it no longer change then.
	inputDone bool
	// inputAborted says that a function of the user's ended that goroutine, by a panic or runtime.Goexit.
	inputAborted bool
	panicValue   any
}

// Next implements outstandingTasks. While no task is outstanding it waits for one, or for the end of
// the input, since the consumer has nothing else to do.
func (s *stream[T, R]) Next() (t inputTask[T, R], ready bool) {
	if !s.hasHead {
		s.awaitHead()
	}
	if !s.hasHead || !s.head.IsSettled() {
		return t, false
	}
	t = s.head
	s.head = inputTask[T, R]{}
	s.hasHead = false
	// The task's place is freed before it is yielded, since the loop's body may be what sends the next one.
	<-s.window
	return t, true
}

// awaitHead waits for an outstanding task and makes it the head, unless the input ends first.
func (s *stream[T, R]) awaitHead() {
	s.mu.Lock()
	for len(s.outstanding) == 0 && !s.inputDone {
		s.changed.Wait()
	}
	if len(s.outstanding) == 0 {
		s.mu.Unlock()
		return
	}
	s.head = popFirst(&s.outstanding)
	s.mu.Unlock()

	s.hasHead = true
	// The task is certain to be yielded, so a Close that it holds up must not count its failure as a loss.
	s.head.ExpectReader()
}

// Len implements outstandingTasks. The consumer only ever waits for the head.
func (s *stream[T, R]) Len() int { return poolimpl.Bit(s.hasHead) }

// Wait implements outstandingTasks.
func (s *stream[T, R]) Wait(ctx context.Context, caller *poolimpl.Caller) error {
	return caller.Wait(ctx, s.head.awaited())
}

// Cancel implements outstandingTasks. The head comes first, since the reading goroutine may take a while to end.
func (s *stream[T, R]) Cancel() {
	s.head.canceler.Cancel()
	cancelAll(submissionsOf(s.awaitInputDone()))
}

// awaitInputDone waits for the reading goroutine to end, and returns the outstanding tasks behind the
// head. The call's context must have ended.
func (s *stream[T, R]) awaitInputDone() []inputTask[T, R] {
	s.mu.Lock()
	defer s.mu.Unlock()
	for !s.inputDone {
		s.changed.Wait()
	}
	return s.outstanding
}

// stop cancels the tasks that are left, and waits for them. If a panic or runtime.Goexit ended the
// reading goroutine, it then does the same to the consumer's.
func (s *stream[T, R]) stop(ctx context.Context, caller *poolimpl.Caller) {
	failedEarlier := s.failedTasks()
	s.call.cancel(nil)
	left := s.awaitInputDone()
	cancelAndJoinAll(ctx, caller, submissionsOf(left))
	s.reportUnyielded(left, failedEarlier)

	poolimpl.Repanic(s.panicValue)
	if s.inputAborted {
		runtime.Goexit()
	}
}

// failedTasks returns the indexes of the outstanding tasks that have settled with an error.
func (s *stream[T, R]) failedTasks() map[int]bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	failed := map[int]bool{}
	for _, t := range s.outstanding {
		if t.IsSettled() && t.HasFailed() {
			failed[t.index] = true
		}
	}
	return failed
}

// reportUnyielded accounts for the tasks that a loop left behind when it ended early. The channel no
// longer has them, so those that never started are losses, unless the drop hook gets them.
func (s *stream[T, R]) reportUnyielded(left []inputTask[T, R], failedEarlier map[int]bool) {
	neverStarted := 0
	for _, t := range left {
		lost, err := t.PeekErr()
		switch {
		case t.isRefused():
			if !s.runner.base.DropRefused(t.task, err) {
				neverStarted++
			}
		case lost == nil:
			// It succeeded, or a hook has heard of it.
		case lost.IsDrop():
			neverStarted++
		case !failedEarlier[t.index]:
			lost.MarkReported() // It was running, and the user's own break has cancelled it.
		}
	}
	s.runner.base.Reporter().Dropped("a Stream's loop ended before tasks that it had taken could start", neverStarted)
}
