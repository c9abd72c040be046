package poolimpl

import (
	"context"
	"slices"

	"github.com/poolgen/poolgen/runtime/pools"
)

// Shutdown refuses all new tasks, and waits as AwaitTermination does.
func (l *Lifecycle) Shutdown(ctx context.Context) error {
	l.Lock()
	l.closing = false
	l.shutDownAndUnlock()
	return l.AwaitTermination(ctx)
}

// Close refuses the tasks of outsiders, and waits until the pool has finished all the others. It then
// returns an error if tasks were lost.
func (l *Lifecycle) Close() error {
	l.Lock()
	if l.State() == pools.Running {
		l.closing = true
	}
	l.shutDownAndUnlock()
	if err := l.AwaitTermination(context.Background()); err != nil {
		return err
	}
	return l.losses.err()
}

func (l *Lifecycle) shutDownAndUnlock() {
	if l.onShutdown != nil && l.State() == pools.Running {
		l.onShutdown()
	}
	l.refuseTasks(pools.Shutdown)
	l.balance()
	l.wakeThenUnlock()
}

// AdmitAfterShutdown returns pools.ErrShutdown for a task that is due now, unless the pool is closing
// and the task is its own. It runs under the lock, and may release that meanwhile.
func (l *Lifecycle) AdmitAfterShutdown(ctx context.Context, policy Policy) error {
	if !l.closing {
		return pools.ErrShutdown
	}
	own := policy == Exceed
	if !own {
		l.Unlock()
		own = l.IsOwnCall(ctx)
		l.Lock() // not deferred: after a panic in ctx, no caller would unlock
	}
	if !own || !l.closing {
		return pools.ErrShutdown
	}
	return nil
}

// Refusing returns a channel that is closed once the pool refuses the tasks of outsiders or, if own
// is set, its own tasks.
func (l *Lifecycle) Refusing(own bool) <-chan struct{} {
	l.Lock()
	defer l.Unlock()
	switch {
	case own && (l.closing || l.State() == pools.Running):
		return l.refusesAll.channel()
	case l.State() == pools.Running:
		return l.refusesOutsiders.channel()
	default:
		return settled.done
	}
}

// refuseTasks advances the run state, and turns away the blocked submitters. It runs under the lock.
func (l *Lifecycle) refuseTasks(to pools.State) {
	l.advance(to)
	l.refusesOutsiders.Fire()
	if !l.closing {
		l.refusesAll.Fire()
	}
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
	b.closing = false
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
