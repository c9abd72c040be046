package poolimpl

import (
	"context"
	"slices"

	"github.com/poolgen/poolgen/runtime/pools"
)

// Shutdown refuses new tasks, and waits as AwaitTermination does.
func (l *Lifecycle) Shutdown(ctx context.Context) error {
	l.Lock()
	if l.onShutdown != nil && l.State() == pools.Running {
		l.onShutdown()
	}
	l.refuseTasks(pools.Shutdown)
	l.balance()
	l.wakeThenUnlock()
	return l.AwaitTermination(ctx)
}

// Close is Shutdown with no deadline. It then returns an error if tasks were lost.
func (l *Lifecycle) Close() error {
	_ = l.Shutdown(context.Background()) // This context never ends, so there is no error.
	return l.losses.err()
}

// Closing returns a channel that is closed once the pool refuses new tasks.
func (l *Lifecycle) Closing() <-chan struct{} {
	l.Lock()
	defer l.Unlock()
	if l.closed == nil {
		l.closed = make(chan struct{})
		if l.State() != pools.Running {
			close(l.closed)
		}
	}
	return l.closed
}

// refuseTasks advances the run state, and turns away the blocked submitters. It runs under the lock.
func (l *Lifecycle) refuseTasks(to pools.State) {
	if l.closed != nil && l.State() == pools.Running {
		close(l.closed)
	}
	l.advance(to)
	for l.blocked.Len() > 0 {
		l.blocked.Answer(pools.ErrShutdown)
	}
}

// ShutdownNow refuses new tasks, cancels the running ones, and returns the queued ones.
func (b *Base[T]) ShutdownNow() (tasks []T) {
	var futures []AnyFuture
	defer b.ReleaseHold()
	b.Lock()
	b.terminationHolds++
	// An earlier Shutdown must finish its work on the queue, since that decides what is left to return.
	b.finishShutdownSteps()
	b.refuseTasks(pools.Stop)
	if b.handBack != nil && !b.handBackStarted {
		b.handBackStarted = true
		b.handBack(func(job Job[T]) {
			b.Dropped++
			job.withdraw()
			tasks = append(tasks, job.Task)
			if job.Future != nil {
				futures = append(futures, job.Future)
			}
		})
	}
	b.wakeThenUnlock()
	b.Root.Stop()
	// The first future settles last, so whoever has waited for it finds all the others settled.
	for _, future := range slices.Backward(futures) {
		future.Fail(pools.ErrShutdown)
	}
	return tasks
}
