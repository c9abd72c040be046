package poolimpl

import (
	"context"

	"github.com/poolgen/poolgen/runtime/pools"
)

// CheckIdleAndTerminate wakes those who wait for the pool to be idle, and takes a pool that has been
// shut down towards termination. It runs under the lock, after any change that may call for that.
func (l *Lifecycle) CheckIdleAndTerminate() {
	// This is hasWaiters and State written out, so that the function is inlined. Only the state Running is zero.
	if l.becameIdle.fired != nil || l.ctl.Load()>>StateShift != 0 {
		l.checkIdleAndTerminate()
	}
}

func (l *Lifecycle) checkIdleAndTerminate() {
	if l.becameIdle.hasWaiters() && l.isIdle() {
		l.becameIdle.Fire()
	}
	if l.State() == pools.Running || l.Queued > 0 {
		return
	}
	if l.closing && l.Active > 0 {
		return // The active tasks may submit more, for which the idle workers stay.
	}
	if l.closing && l.activeOffWorkers == 0 {
		l.closing = false
		l.refusesAll.Fire()
	}
	l.workerSet.DismissAll()
	if l.Active > 0 || l.terminationHolds > 0 || l.State() >= pools.Tidying {
		return
	}
	if l.onTerminated == nil {
		l.terminate()
		return
	}
	l.advance(pools.Tidying)
	// The hook gets its own goroutine, since ShutdownNow must not wait for it.
	go l.runTerminatedHook()
}

// isIdle reports whether no task is running or ready to. A pool is not idle while a Shutdown works
// through its queue, since that may have taken out due tasks which it will put back.
func (l *Lifecycle) isIdle() bool {
	if l.Active > 0 || l.activeOffWorkers > 0 || l.shutdownStep != nil || l.workerSet.HasPendingWork() {
		return false
	}
	return l.hasDueTasks == nil || !l.hasDueTasks()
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

// ReleaseHold gives up a hold, so that the pool may terminate. The lock must be free.
func (l *Lifecycle) ReleaseHold() {
	l.Lock()
	l.terminationHolds--
	l.balance()
	l.wakeThenUnlock()
}

// WaitIdle waits until no task is running or ready to, or ctx ends. Batches do not wait to fill meanwhile.
func (l *Lifecycle) WaitIdle(ctx context.Context) error {
	var flush func() (stop func())
	if l.batcher != nil {
		flush = l.batcher.FlushAll
	}
	return l.WaitFromOutside(ctx, &l.becameIdle, l.isIdle, flush)
}

// AwaitTermination waits until the pool has terminated, or ctx ends.
func (l *Lifecycle) AwaitTermination(ctx context.Context) error {
	return l.WaitFromOutside(ctx, &l.terminated, func() bool { return l.State() == pools.Terminated }, nil)
}
