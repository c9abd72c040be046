package templates

import (
	"context"
	"runtime"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// submit admits job, or applies policy if the pool is full. While a submitter is
// blocked the pool counts as full, so that nobody overtakes it.
func (p *XPool) submit(ctx context.Context, job *xPoolJob, policy poolimpl.Policy) error {
	err := ctx.Err()
	if optTimings && !optScheduled {
		job.admitted = p.stopwatch.Now()
	}
	if !p.mu.TryLock() { // Lock, inlined
		p.mu.Contend()
	}
	switch {
	case err != nil:
	case p.ctl.runState() != pools.Running:
		err = pools.ErrShutdown
	case optFifo && job.future == nil && p.blocked.Len() == 0 && p.queue.len() < p.limits.Capacity &&
		(optEager && p.active >= p.limits.Max || !optEager && p.saturatedLocked()):
		// This is what placeLocked would do, without the calls.
		*p.queue.add() = *job
		p.queued++
		p.mu.Unlock()
		return nil
	case p.blocked.Len() == 0 && p.placeLocked(job):
		p.unlock()
		return nil
	case policy == poolimpl.Block:
		if err = p.blocked.WaitAndUnlock(ctx, &p.mu, job); err == nil {
			return nil
		}
		p.mu.Lock()
		if optKeyed {
			// The next in line may have a free key.
			p.balanceLocked()
		}
	case optCallerRuns && policy == poolimpl.Divert:
		p.stats.CallerRuns++
		p.callers++
		p.holds++
		p.mu.Unlock()
		p.runInCaller(job)
		return nil
	case optDiscard && policy == poolimpl.Divert:
		p.stats.Rejected++
		p.holds++
		p.mu.Unlock()
		p.drop(job, pools.ErrDiscarded)
		return nil
	case optDiscardOldest && policy == poolimpl.Divert:
		// A full pool has at least one task queued.
		var oldest xPoolJob
		p.dequeueLocked(&oldest)
		p.enqueueLocked(job)
		p.stats.Dropped++
		p.holds++
		p.mu.Unlock()
		p.drop(&oldest, pools.ErrDiscarded)
		return nil
	case optCustom && policy == poolimpl.Divert:
		p.stats.Rejected++
		p.holds++
		p.mu.Unlock()
		return p.reject(ctx, job)
	default:
		err = pools.ErrRejected
	}
	p.stats.Rejected++
	p.unlock()
	return err
}

// saturatedLocked reports whether a new task has to queue, if it can.
func (p *XPool) saturatedLocked() bool {
	return p.active == p.ctl.workers() && p.active >= p.limits.Core && p.active > 0
}

// [optQueue] placeLocked gives job a worker or a slot in the queue, and reports whether there was one.
// [!optQueue] placeLocked gives job a worker, and reports whether there was one.
//
//poolgen:if !optScheduled && !optForkJoin
func (p *XPool) placeLocked(job *xPoolJob) bool {
	if optForkJoin {
		return p.placeLocked_forkjoin(job)
	}
	if optScheduled {
		return p.placeLocked_scheduled(job)
	}
	switch workers := p.ctl.workers(); {
	case optKeyed && (p.active >= p.limits.Max || !p.queue.claim(job.key)):
		if p.queued >= p.limits.Capacity {
			return false
		}
		p.enqueueLocked(job)
		return true
	case workers < p.limits.Core || !optKeyed && !optEager && workers == 0:
		p.hireLocked()
	case !optKeyed && p.active < workers:
		// [optQueue] A worker is idle, so nothing is queued that job could overtake.
		// [!optQueue] A worker is idle.
	case !optKeyed && optEager && workers < p.limits.Max:
		p.hireLocked()
	case !optKeyed && optQueue && p.queued < p.limits.Capacity:
		p.enqueueLocked(job)
		return true
	case !optKeyed && !optEager && workers < p.limits.Max:
		p.hireLocked()
	case !optKeyed:
		return false
	}
	p.active++
	p.ready.push(job)
	return true
}

func (p *XPool) enqueueLocked(job *xPoolJob) {
	if f := job.future; f != nil {
		job.task, f.stash = f.stash, job.task
		f.core.Phase = poolimpl.Queued
	}
	p.queue.push(job)
	p.queued++
}

// dequeueLocked moves the next task that can run into job, if there is one.
func (p *XPool) dequeueLocked(job *xPoolJob) bool {
	for (!optScheduled || p.dueLocked()) && p.queue.pop(job) {
		if job.withdrawn() {
			if optKeyed {
				p.queue.release(job.key)
			}
			continue
		}
		if f := job.future; f != nil {
			job.task, f.stash = f.stash, job.task
			f.core.Phase = poolimpl.Active
			if optScheduled && f.series != nil {
				p.repeating++
			}
		}
		p.queued--
		return true
	}
	return false
}

// balanceLocked restores the pool's invariants after any change but the routine
// ones, which submit and next see to themselves.
func (p *XPool) balanceLocked() {
	if optForkJoin {
		p.dismissLocked(p.size + p.stalled)
	} else if p.ctl.workers() > p.limits.Max {
		p.dismissLocked(p.limits.Max)
	}
	if optForkJoin {
		for job := (xPoolJob{}); p.queued > 0 && p.recruitLocked(); p.active++ {
			p.dequeueLocked(&job)
			p.ready.push(&job)
		}
	} else if optScheduled {
		p.dispatchLocked()
	} else if optQueue {
		var job xPoolJob
		// [optKeyed] Even with nothing queued, the shell of a cancelled task may hold a key.
		// [!optEager && !optKeyed] Only a task that finds the queue full starts a worker beyond core.
		for (optKeyed || p.queued > 0) && ((optEager || optKeyed) && p.active < p.limits.Max ||
			!optEager && !optKeyed && (p.active < p.ctl.workers() || p.active < p.limits.Core)) && p.dequeueLocked(&job) {
			if p.active == p.ctl.workers() {
				p.hireLocked()
			}
			p.active++
			p.ready.push(&job)
		}
	}
	if optTimings && !optScheduled {
		for ; p.blocked.Len() > 0; p.blocked.Answer(nil) {
			job := p.blocked.First()
			if job.admitted = p.stopwatch.Now(); !p.placeLocked(job) {
				break
			}
		}
	} else {
		for p.blocked.Len() > 0 && p.placeLocked(p.blocked.First()) {
			p.blocked.Answer(nil)
		}
	}
	if p.active == 0 && (!optForkJoin || p.queued == 0) && (!optCallerRuns || p.callers == 0) {
		p.quiet.Fire()
	}
	if p.ctl.runState() != pools.Running && (!optQueue || p.queued == 0) && (!optForkJoin || p.active == 0) {
		p.dismissLocked(0)
		if !optTerminated && p.active == 0 && p.holds == 0 {
			p.ctl.advance(pools.Terminated)
			p.terminated.Fire()
		}
		if optTerminated && p.active == 0 && p.holds == 0 && p.ctl.runState() < pools.Tidying {
			p.ctl.advance(pools.Tidying)
			// The hook gets a goroutine of its own, since ShutdownNow must not wait for it.
			go p.tidy()
		}
	}
}

// unlock releases the lock, and sees to it that a worker is on its way for any task
// that is ready.
func (p *XPool) unlock() {
	if !optForkJoin && p.ready.len() > 0 {
		p.idle.Wake()
	}
	p.mu.Unlock()
}

// runInCaller runs job on the submitter's goroutine.
func (p *XPool) runInCaller(job *xPoolJob) {
	w := &xPoolWorker{xPoolJob: *job}
	defer func() {
		p.mu.Lock()
		if w.future != nil {
			w.future.core.Settle()
		}
		p.callers--
		p.mu.Unlock()
		p.release()
	}()
	if optLockThread {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
	}
	if optStop {
		defer p.retire(w)
	}
	p.run(w)
}

// reject hands job to the reject hook, and releases the hold taken for it.
func (p *XPool) reject(ctx context.Context, job *xPoolJob) (err error) {
	defer p.release()
	if job.future != nil {
		defer job.future.core.Fail(pools.ErrDiscarded)
	}
	if !optCrash {
		err = pools.ErrRejected // stands if the hook panics
		defer p.report.Recover("hooks.reject")
	}
	return p.onReject(ctx, job.task)
}
