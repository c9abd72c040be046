package poolimpl

import (
	"context"
	"slices"

	"github.com/poolgen/poolgen/runtime/pools"
)

// CheckIdleAndTerminate wakes those who wait for the pool to be idle, and takes a pool that has been
// shut down towards termination. It runs under the lock, after any change that may call for that.
func (l *Lifecycle) CheckIdleAndTerminate() {
	if l.becameIdle.fired != nil && l.isIdle() {
		l.becameIdle.Fire()
	}
	if l.State() == pools.Running || l.Queued > 0 {
		return
	}
	l.workerSet.DismissAll()
	switch {
	case l.Active > 0 || l.terminationHolds > 0 || l.State() >= pools.Tidying:
	case l.onTerminated == nil:
		l.terminate()
	default:
		l.advance(pools.Tidying)
		go l.runTerminatedHook() // since ShutdownNow must not wait for the hook
	}
}

// isIdle does not hold during a chore, which may have due tasks still to put back.
func (l *Lifecycle) isIdle() bool {
	if l.Active > 0 || l.activeOffWorkers > 0 || l.shutdownStep != nil || l.workerSet.HasPendingWork() {
		return false
	}
	return l.hasReadyTasks == nil || !l.hasReadyTasks()
}

func (l *Lifecycle) terminate() {
	l.advance(pools.Terminated)
	l.terminated.Fire()
}

// runTerminatedHook runs the terminated hook, and then terminates the pool.
func (l *Lifecycle) runTerminatedHook() {
	l.report.SetProfileLabel()
	defer func() {
		if l.spec.Crash {
			Repanic(recover())
		}
		l.Lock()
		defer l.Unlock()
		l.terminate()
	}()
	l.CallHook("hooks.terminated", l.onTerminated)
}

// Repanic lets a panic go on, if recover has returned one. A deferred function calls it
// where the panic would pass for runtime.Goexit, and a waiter could end the process cleanly.
func Repanic(value any) {
	if value != nil {
		panic(value)
	}
}

// ReleaseHold gives up a hold on termination.
func (l *Lifecycle) ReleaseHold() {
	l.Lock()
	l.terminationHolds--
	l.balance()
	l.unlock()
}

// WaitIdle waits until no task is running or ready to, or ctx ends.
func (l *Lifecycle) WaitIdle(ctx context.Context) error {
	l.Lock()
	return l.becameIdle.WaitAndUnlock(ctx, &l.Mutex, l.isIdle())
}

// AwaitTermination waits until the pool has terminated, or ctx ends.
func (l *Lifecycle) AwaitTermination(ctx context.Context) error {
	l.Lock()
	return l.terminated.WaitAndUnlock(ctx, &l.Mutex, l.State() == pools.Terminated)
}

// Shutdown refuses new tasks, and waits as AwaitTermination does.
func (l *Lifecycle) Shutdown(ctx context.Context) error {
	l.Lock()
	if l.onShutdown != nil && l.State() == pools.Running {
		l.onShutdown()
	}
	l.close(pools.Shutdown)
	l.balance()
	l.unlock()
	return l.AwaitTermination(ctx)
}

// Close is Shutdown with no deadline. It then returns an error if tasks were lost.
func (l *Lifecycle) Close() error {
	_ = l.Shutdown(context.Background()) // which cannot fail
	return l.losses.err()
}

// Closing returns a channel that is closed once the pool refuses new tasks.
func (l *Lifecycle) Closing() <-chan struct{} {
	l.Lock()
	defer l.Unlock()
	if l.closed == nil {
		if l.closed = make(chan struct{}); l.State() != pools.Running {
			close(l.closed)
		}
	}
	return l.closed
}

// close turns away new and blocked submitters.
func (l *Lifecycle) close(to pools.State) {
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
	b.finishShutdownSteps() // of an earlier Shutdown, which decides what is left to return
	b.close(pools.Stop)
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
	b.unlock()
	b.Root.Stop()
	for _, future := range slices.Backward(futures) { // so that the first one speaks for all
		future.Fail(pools.ErrShutdown)
	}
	return tasks
}
