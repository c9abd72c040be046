package templates

import (
	"context"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// placeLocked_scheduled gives job a slot in the queue, and reports whether there was one.
//
//poolgen:if optScheduled
func (p *XPool) placeLocked_scheduled(job *xPoolJob) bool {
	if p.fullLocked() {
		// A task may have come due that the alarm has yet to move.
		p.clock.Tick()
		if p.dispatchLocked(); p.fullLocked() {
			if p.ready.len() > 0 {
				p.idle.Wake() // since a submitter that blocks does not call unlock
			}
			return false
		}
	}
	if job.due == 0 || p.blocked.Len() > 0 {
		job.due = p.clock.NoSooner(job.due)
	}
	if p.ctl.workers() < p.limits.Core {
		p.hireLocked()
	}
	if p.enqueueLocked(job); !p.clock.RingsBy(job.due) {
		p.dispatchLocked()
	}
	return true
}

func (p *XPool) fullLocked() bool { return p.queued+p.repeating >= p.limits.Capacity }

// dispatchLocked gives the free workers the tasks that are due. If a worker stays free,
// the alarm is set for the next task; if none does, the first to finish looks again.
func (p *XPool) dispatchLocked() {
	for job := (xPoolJob{}); p.active < p.limits.Max && p.dequeueLocked(&job); p.active++ {
		if p.active == p.ctl.workers() {
			p.hireLocked()
		}
		p.ready.push(&job)
	}
	if p.queued == 0 {
		p.clock.Silence()
	}
	if optCoreTimeout {
		p.idle.KeepOne(p.queued > 0)
	}
}

// dueLocked reports whether the head of the queue is to be taken now.
func (p *XPool) dueLocked() bool {
	head := p.queue.first()
	return head != nil && (head.withdrawn() || p.clock.Reached(head.due))
}

func (p *XPool) alarm() {
	p.mu.Lock()
	defer p.unlock()
	p.clock.Silence()
	p.clock.Tick()
	p.balanceLocked()
}

// repeats reports whether periodic tasks still go on.
func (p *XPool) repeats() bool {
	return optPeriodicDrains && p.ctl.runState() < pools.Stop || !optPeriodicDrains && p.ctl.runState() == pools.Running
}

// rearmLocked follows a run of a periodic task: it queues the next, or ends the task.
func (p *XPool) rearmLocked(w *xPoolWorker) {
	p.repeating--
	switch f := w.future; {
	case f.series.Cancelled:
		f.endSeriesLocked()
		f.core.Fail(context.Canceled)
	case !p.repeats():
		f.endSeriesLocked()
		f.core.Fail(pools.ErrShutdown)
	case optStopOnFailure && w.err != nil:
		f.endSeriesLocked()
		f.core.Fail(w.err)
	default:
		p.enqueueLocked(&xPoolJob{task: w.task, future: f, due: f.series.Next(w.due, p.clock.Tick())})
	}
}

func (f *XFuture) endSeriesLocked() {
	if optContext {
		// After ShutdownNow the context ends anyway, and with the right cause.
		if f.series != nil && f.pool.ctl.runState() < pools.Stop {
			f.series.Context.End()
		}
	}
	f.series = nil
}

// purgeLocked takes out of the queue the tasks that
// [!optDelayedDrains && !optPeriodicDrains] are periodic or not yet due,
// [optDelayedDrains] are periodic,
// [optPeriodicDrains] run once and are not yet due,
// and drops them.
func (p *XPool) purgeLocked() {
	p.clock.Tick()
	var doomed, spared []xPoolJob
	for job := (xPoolJob{}); p.queue.pop(&job); {
		switch f := job.future; {
		case job.withdrawn():
		case f != nil && (!optPeriodicDrains && f.series != nil || !optDelayedDrains && (!optPeriodicDrains || f.series == nil) && !p.clock.Reached(job.due)):
			job.task, f.stash, f.core.Phase = f.stash, job.task, poolimpl.Withdrawn
			f.endSeriesLocked()
			doomed = append(doomed, job)
		default:
			spared = append(spared, job)
		}
	}
	for _, job := range spared {
		p.queue.push(&job)
	}
	p.queued -= len(doomed)
	p.stats.Dropped += uint64(len(doomed))
	if optDrop {
		// The hook may be slow, and Shutdown has a deadline to keep.
		if len(doomed) > 0 {
			p.holds += len(doomed) + 1
			go p.dropAll(doomed)
		}
	} else {
		for _, job := range doomed {
			job.future.core.Fail(pools.ErrShutdown)
		}
	}
}

// dropAll releases a hold for each job, and then one for itself.
func (p *XPool) dropAll(jobs []xPoolJob) {
	p.report.Label()
	defer func() {
		if optCrash {
			if value := recover(); value != nil {
				panic(value) // before a waiter can end the process cleanly
			}
		}
		if len(jobs) > 0 {
			go p.dropAll(jobs) // the hook called runtime.Goexit
		} else {
			p.release()
		}
	}()
	for len(jobs) > 0 {
		job := &jobs[0]
		jobs = jobs[1:]
		p.drop(job, pools.ErrShutdown)
	}
}
