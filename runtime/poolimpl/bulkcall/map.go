package bulkcall

import (
	"context"
	"iter"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

const (
	windowPerWorker  = 4
	maxDefaultWindow = 1024
)

// Map yields the outcomes of tasks in input order, with at most window of them outstanding.
func (b Runner[T, R]) Map(ctx context.Context, tasks iter.Seq[T], window int) iter.Seq2[pools.Item[T, R], error] {
	window = b.window(window)
	return func(yield func(pools.Item[T, R], error) bool) {
		m := mapping[T, R]{runner: b, call: b.newCall(ctx), outstanding: &inputOrder[T, R]{}, yield: yield}
		m.run(ctx, tasks, window)
	}
}

// MapUnordered is Map in the order in which the tasks finish.
func (b Runner[T, R]) MapUnordered(ctx context.Context, tasks iter.Seq[T], window int) iter.Seq2[pools.Item[T, R], error] {
	window = b.window(window)
	return func(yield func(pools.Item[T, R], error) bool) {
		call := b.newCall(ctx)
		m := mapping[T, R]{runner: b, call: call, outstanding: newFinishOrder[T, R](call), yield: yield}
		m.run(ctx, tasks, window)
	}
}

// window returns asked, or the default if that is not positive.
func (b Runner[T, R]) window(asked int) int {
	if asked > 0 {
		return asked
	}
	b.base.Lock()
	workers := b.base.Max
	b.base.Unlock()
	if b.base.Batcher() == nil {
		return windowPerWorker * min(workers, maxDefaultWindow/windowPerWorker)
	}
	// Two batches for each worker, so that one fills while the other runs.
	size := min(b.base.Batcher().BatchSize(), pools.Unbounded/2)
	return 2 * size * min(workers, pools.Unbounded/2/size)
}

// inputTask is a task that has been taken from the input, and whose outcome has yet to be yielded.
type inputTask[T, R any] struct {
	submission[R]
	index int
	task  T
}

// submitInput submits the task at an index of the input. If the pool refuses it for a reason that will
// hold for the later ones too, the call is cut off.
func (b Runner[T, R]) submitInput(call *bulkCall, index int, task T, origin poolimpl.Origin) inputTask[T, R] {
	t := b.submit(&call.BulkContext, task, origin)
	if t.isRefused() {
		_, refusal := t.PeekErr()
		if poolimpl.IsShutdown(refusal) || call.Err() != nil {
			call.interrupted.Store(true)
		}
	}
	return inputTask[T, R]{t, index, task}
}

// yieldTo yields the outcome of a task that has settled, and reports whether the consumer wants more.
func (t inputTask[T, R]) yieldTo(yield func(pools.Item[T, R], error) bool) bool {
	return yield(pools.Item[T, R]{Index: t.index, Task: t.task, Result: t.Result}, t.ReadErr())
}

func submissionsOf[T, R any](tasks []inputTask[T, R]) []submission[R] {
	submissions := make([]submission[R], len(tasks))
	for i, t := range tasks {
		submissions[i] = t.submission
	}
	return submissions
}

// yieldEnd tells the consumer if the end of ctx or a shutdown has cut call short.
func yieldEnd[T, R any](ctx context.Context, call *bulkCall, yield func(pools.Item[T, R], error) bool) {
	// The input may have stopped early because ctx ended, so that always counts.
	if err := ctx.Err(); err != nil {
		yield(pools.Item[T, R]{}, err)
	} else if call.interrupted.Load() {
		yield(pools.Item[T, R]{}, pools.ErrShutdown)
	}
}

// mapping is one iteration over a Map or a MapUnordered.
type mapping[T, R any] struct {
	runner      Runner[T, R]
	call        *bulkCall
	outstanding yieldOrder[T, R]
	yield       func(pools.Item[T, R], error) bool
	cancelled   bool // the outstanding tasks have been, since the call's context ended
}

// run yields every task that it takes from tasks, unless the consumer breaks out of its loop.
func (m *mapping[T, R]) run(ctx context.Context, tasks iter.Seq[T], window int) {
	// Deferred, so that not even a panic in the loop's body leaves a task running.
	defer func() {
		m.call.cancel(nil)
		joinAll(m.call, m.outstanding.Submissions())
	}()

	if m.wantsInput() {
		index := 0
		for task := range tasks {
			m.outstanding.Add(m.runner.submitInput(m.call, index, task, poolimpl.Awaited))
			index++
			if !m.yieldDownTo(window - 1) {
				return
			}
			if !m.wantsInput() {
				break
			}
		}
	}
	if m.yieldDownTo(0) {
		yieldEnd(ctx, m.call, m.yield)
	}
}

func (m *mapping[T, R]) wantsInput() bool { return !m.call.interrupted.Load() && m.call.Err() == nil }

// yieldDownTo yields the outcomes that are ready, and waits for more until at most limit tasks are
// outstanding. It reports whether the consumer wants to go on.
func (m *mapping[T, R]) yieldDownTo(limit int) bool {
	for {
		next, ready := m.outstanding.Next()
		switch {
		case ready:
			if !next.yieldTo(m.yield) {
				return false
			}
		case m.outstanding.Len() <= limit:
			return true
		default:
			m.wait()
		}
	}
}

// wait returns once another outcome may be ready.
func (m *mapping[T, R]) wait() {
	defer m.runner.flush(m.call)()
	if m.cancelled {
		_ = m.outstanding.Wait(context.Background()) // which cannot fail
	} else if m.outstanding.Wait(m.call) != nil {
		// The queued tasks need not wait for their turn to be dropped.
		m.cancelled = true
		cancelAll(m.outstanding.Submissions())
	}
}
