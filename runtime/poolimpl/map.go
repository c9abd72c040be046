package poolimpl

import (
	"context"
	"errors"
	"iter"

	"github.com/poolgen/poolgen/runtime/pools"
)

const (
	windowPerWorker  = 4
	maxDefaultWindow = 1024
)

// Map yields the outcomes of tasks in input order, with at most window of them
// outstanding. If window is not positive, the pool's maximum of workers sets it.
func (b Bulk[T, R]) Map(ctx context.Context, tasks iter.Seq[T], window, workers int) iter.Seq2[pools.Item[T, R], error] {
	if window <= 0 {
		window = b.defaultWindow(workers)
	}
	return func(yield func(pools.Item[T, R], error) bool) {
		m := mapping[T, R]{bulk: b, batch: b.newBatch(ctx, nil), yield: yield}
		// Deferred, so that not even a panic in the loop's body leaves a task running.
		defer func() {
			m.batch.cancel(nil)
			joinAll(m.batch, m.tickets)
		}()

		for task := range tasks {
			t, ok := b.submitMapped(m.batch, task)
			if !ok {
				m.cutOff = true
				break
			}
			m.tasks, m.tickets = append(m.tasks, task), append(m.tickets, t)
			if !m.yieldDownTo(window - 1) {
				return
			}
			if m.cutOff {
				break
			}
		}
		if m.yieldDownTo(0) {
			yieldEnd(ctx, yield, m.cutOff)
		}
	}
}

// submitMapped is submit for Map and its kin. It reports whether the call can go on, which it can
// after a refusal that concerns only this task.
func (b Bulk[T, R]) submitMapped(batch *batch, task T) (ticket[R], bool) {
	t, err := b.submit(batch, task)
	if errors.Is(err, pools.ErrTooHeavy) {
		return refused[R](err), true
	}
	return t, err == nil
}

// yieldEnd tells the consumer if the run is not complete.
func yieldEnd[T, R any](ctx context.Context, yield func(pools.Item[T, R], error) bool, cutOff bool) {
	// The input may have stopped early because ctx ended, so that always counts.
	if err := ctx.Err(); err != nil {
		yield(pools.Item[T, R]{}, err)
	} else if cutOff {
		yield(pools.Item[T, R]{}, pools.ErrShutdown)
	}
}

// window returns asked, or the default if that is not positive.
func (b Bulk[T, R]) window(asked int) int {
	if asked > 0 {
		return asked
	}
	b.life.Lock()
	workers := b.life.Max
	b.life.Unlock()
	return b.defaultWindow(workers)
}

func (b Bulk[T, R]) defaultWindow(workers int) int {
	if !b.takesBatches() {
		return windowPerWorker * min(workers, maxDefaultWindow/windowPerWorker)
	}
	// Two batches for each worker, so that one fills while the other runs.
	size := min(b.life.batcher.batchSize(), pools.Unbounded/2)
	return 2 * size * min(workers, pools.Unbounded/2/size)
}

// mapping is one iteration over a Map.
type mapping[T, R any] struct {
	bulk  Bulk[T, R]
	batch *batch
	yield func(pools.Item[T, R], error) bool

	tasks   []T // outstanding, oldest first
	tickets []ticket[R]
	index   int // of tasks[0] in the input
	cutOff  bool
}

// yieldDownTo yields the outcomes that are ready, and waits for more until at most
// limit are outstanding. It reports whether the consumer wants to go on.
func (m *mapping[T, R]) yieldDownTo(limit int) bool {
	for len(m.tickets) > limit || len(m.tickets) > 0 && m.tickets[0].isSettled() {
		t := m.tickets[0]
		if !t.isSettled() {
			m.awaitFirst()
		}
		item := pools.Item[T, R]{Index: m.index, Task: m.tasks[0], Result: t.Result}
		clear(m.tasks[:1])
		clear(m.tickets[:1])
		m.tasks, m.tickets, m.index = m.tasks[1:], m.tickets[1:], m.index+1

		if t.cutOff {
			m.cutOff = true
		} else if !m.yield(item, t.err) {
			return false
		}
	}
	return true
}

func (m *mapping[T, R]) awaitFirst() {
	defer m.bulk.flush()()
	if m.tickets[0].wait(m.batch) != nil {
		joinAll(m.batch, m.tickets)
	}
}
