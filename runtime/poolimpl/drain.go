package poolimpl

import (
	"context"

	"github.com/poolgen/poolgen/runtime/pools"
)

// Drain stops the pool as ShutdownNow does, and waits for termination. It returns the tasks that the
// stop interrupted, and then those that were queued. waitErr is the error of the WaitIdle that came
// before, and is returned as it is.
func (b *Base[T]) Drain(waitErr error) ([]T, error) {
	if b.isInside() {
		return nil, pools.ErrDeadlock
	}
	// Of several calls, the first gets the interrupted tasks.
	first := b.drainCalled.CompareAndSwap(false, true)
	queued := b.ShutdownNow()
	_ = b.AwaitTermination(context.Background()) // This context never ends, and the call is from outside.
	if !first {
		return queued, waitErr
	}
	b.Lock()
	defer b.Unlock()
	tasks := append(b.interrupted, queued...)
	b.interrupted = nil
	return tasks, waitErr
}

// IsDraining reports whether a Drain has stopped the pool. It needs no lock. Before the stop, a
// periodic task that was kept for Drain could be queued again, and so be returned twice.
func (l *Lifecycle) IsDraining() bool { return l.drainCalled.Load() && l.HasStopped() }

// KeepForDrain adds a task to those that Drain returns. The lock must be free.
func (b *Base[T]) KeepForDrain(task T) {
	b.Lock()
	defer b.Unlock()
	b.interrupted = append(b.interrupted, task)
}
