package bulkcall

import (
	"context"
	"iter"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Map yields the outcomes of tasks in input order, with at most window of them outstanding.
func (r Runner[T, R]) Map(ctx context.Context, tasks iter.Seq[T], window int) iter.Seq2[pools.Item[T, R], error] {
	window = r.window(window)
	return func(yield func(pools.Item[T, R], error) bool) {
		m := r.newMapping(r.newCall(ctx), &inputOrder[T, R]{}, yield)
		m.run(ctx, tasks, window)
	}
}

// MapUnordered is Map in the order in which the tasks finish.
func (r Runner[T, R]) MapUnordered(ctx context.Context, tasks iter.Seq[T], window int) iter.Seq2[pools.Item[T, R], error] {
	window = r.window(window)
	return func(yield func(pools.Item[T, R], error) bool) {
		call := r.newCall(ctx)
		m := r.newMapping(call, newFinishOrder[T, R](call), yield)
		m.run(ctx, tasks, window)
	}
}

// mapping is one iteration over a Map or a MapUnordered, whose consumer reads the input itself.
type mapping[T, R any] struct {
	windowLoop[T, R]
	order yieldOrder[T, R] // the loop's outstanding tasks
}

func (r Runner[T, R]) newMapping(call *bulkCall, order yieldOrder[T, R], yield func(pools.Item[T, R], error) bool) mapping[T, R] {
	loop := windowLoop[T, R]{runner: r, call: call, caller: r.base.NewCaller(), outstanding: order, yield: yield, consumerSubmits: true}
	return mapping[T, R]{windowLoop: loop, order: order}
}

// run yields every task that it takes from tasks, unless the consumer breaks out of its loop.
func (m *mapping[T, R]) run(ctx context.Context, tasks iter.Seq[T], window int) {
	// This is deferred, so that not even a panic in the loop's body leaves a task running.
	defer func() {
		m.call.cancel(nil)
		cancelAndJoinAll(ctx, &m.caller, m.order.Submissions())
	}()

	if m.wantsInput() {
		index := 0
		for task := range tasks {
			m.order.Add(m.runner.submitInput(m.call, index, task, poolimpl.Awaited))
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
		m.yieldInterruption(ctx)
	}
}

func (m *mapping[T, R]) wantsInput() bool { return !m.call.interrupted.Load() && m.call.Err() == nil }
