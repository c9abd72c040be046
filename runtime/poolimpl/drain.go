package poolimpl

import (
	"context"

	"github.com/poolgen/poolgen/runtime/pools"
)

// Drain stops the pool as ShutdownNow does and waits for termination. It returns the tasks that
// the stop interrupted and those that were queued, and waitErr, which is WaitIdle's.
func (b *Base[T]) Drain(waitErr error) ([]T, error) {
	// Of several calls, the first gets the interrupted tasks.
	first := b.draining.CompareAndSwap(false, true)
	queued := b.ShutdownNow()
	_ = b.AwaitTermination(context.Background()) // which cannot fail
	if !first {
		return queued, waitErr
	}
	b.Lock()
	defer b.Unlock()
	tasks := append(b.interrupted, queued...)
	b.interrupted = nil
	return tasks, waitErr
}

// Draining reports whether a Drain has stopped the pool. It needs no lock. Before the stop, a
// periodic task that was reclaimed could be queued again, and so be returned twice.
func (b *Base[T]) Draining() bool { return b.draining.Load() && b.hasStopped() }

// Reclaim keeps a task that has just failed or been skipped with err for Drain to return, if one has
// stopped the pool, and reports whether it did. The lock must be free.
func (b *Base[T]) Reclaim(task T, err error) bool {
	if !b.Draining() || exited(err) {
		return false
	}
	b.Lock()
	defer b.Unlock()
	b.interrupted = append(b.interrupted, task)
	return true
}

func exited(err error) bool {
	return err == pools.ErrGoexit //nolint:errorlint // a handler has returned one that wraps it
}

// Stopped returns the error for a periodic task that a shutdown has ended during a run, whose
// own error is last. After a Drain that is part of it, since nothing else has reported it.
func (b *Base[T]) Stopped(last error) error {
	if b.Draining() {
		return after(last, pools.ErrShutdown)
	}
	return pools.ErrShutdown
}
