package templates

import (
	"context"

	"github.com/poolgen/poolgen/runtime/pools"
)

// WaitIdle waits until no task is running or ready to, or ctx ends. The pool stays
// open.
// [optScheduled] Tasks that are not yet due do not count.
func (p *XPool) WaitIdle(ctx context.Context) error {
	if optScheduled {
		p.alarm() // which may be about to ring
	}
	p.mu.Lock()
	return p.quiet.WaitAndUnlock(ctx, &p.mu, p.active == 0 && (!optForkJoin || p.queued == 0) && (!optCallerRuns || p.callers == 0))
}

// Shutdown refuses new tasks, lets the accepted ones finish, and waits for
// termination. If ctx ends first, Shutdown returns that error and the tasks go on.
// [optScheduled && !optDelayedDrains] Delayed tasks that are not yet due get pools.ErrShutdown instead.
// [optScheduled && !optPeriodicDrains] Periodic tasks end with pools.ErrShutdown.
// [optPeriodicDrains] Periodic tasks go on until they are cancelled.
func (p *XPool) Shutdown(ctx context.Context) error {
	p.mu.Lock()
	if optScheduled && (!optDelayedDrains || !optPeriodicDrains) && p.ctl.runState() == pools.Running {
		p.purgeLocked()
	}
	p.closeLocked(pools.Shutdown)
	p.balanceLocked()
	p.unlock()
	return p.AwaitTermination(ctx)
}

// ShutdownNow_synchronous refuses new tasks, and does not wait for those that have a worker.
// [optContext] It cancels their contexts with the cause pools.ErrShutdown.
// [!optQueue] It returns nil, since this pool queues nothing.
//
//poolgen:if !optQueue
func (p *XPool) ShutdownNow_synchronous() []xPoolTask {
	p.mu.Lock()
	p.closeLocked(pools.Stop)
	p.balanceLocked()
	p.unlock()
	if optRoot {
		p.root.Stop()
	}
	return nil
}

// ShutdownNow refuses new tasks, and returns the queued ones in the order in which they
// would have run; their futures get pools.ErrShutdown.
// [optContext] Running tasks have their contexts cancelled with that cause, and are not awaited.
// [!optContext] It does not wait for running tasks.
//
//poolgen:if optQueue
func (p *XPool) ShutdownNow() (tasks []xPoolTask) {
	defer p.release()
	p.mu.Lock()
	p.holds++
	p.closeLocked(pools.Stop)
	if optKeyed {
		p.queue.flatten()
	}
	if optScheduled {
		p.clock.RunOut()
	}
	for job := (xPoolJob{}); p.dequeueLocked(&job); p.stats.Dropped++ {
		if tasks = append(tasks, job.task); job.future != nil {
			if optScheduled {
				job.future.endSeriesLocked()
			}
			defer job.future.core.Fail(pools.ErrShutdown) // once the lock is free
		}
	}
	p.unlock()
	if optRoot {
		p.root.Stop()
	}
	return tasks
}

// AwaitTermination waits until the pool has been shut down and all its work has
// ended, or ctx ends.
func (p *XPool) AwaitTermination(ctx context.Context) error {
	p.mu.Lock()
	return p.terminated.WaitAndUnlock(ctx, &p.mu, p.ctl.runState() == pools.Terminated)
}

// Close is Shutdown with no deadline.
func (p *XPool) Close() error { return p.Shutdown(context.Background()) }

// closeLocked turns away new and blocked submitters.
func (p *XPool) closeLocked(to pools.State) {
	p.ctl.advance(to)
	for p.blocked.Len() > 0 {
		p.blocked.Answer(pools.ErrShutdown)
	}
}

// release gives up a hold on termination.
func (p *XPool) release() {
	p.mu.Lock()
	p.holds--
	p.balanceLocked()
	p.unlock()
}

// tidy runs the terminated hook, and then terminates the pool.
func (p *XPool) tidy() {
	p.report.Label()
	defer func() {
		if optCrash {
			if value := recover(); value != nil {
				panic(value) // before a waiter can end the process cleanly
			}
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		p.ctl.advance(pools.Terminated)
		p.terminated.Fire()
	}()
	if !optCrash {
		defer p.report.Recover("hooks.terminated")
	}
	p.onTerminated()
}
