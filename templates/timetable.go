package templates

import (
	"context"
	"slices"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// placeLocked_scheduled gives job a slot in the queue, and reports whether there was one.
//
//poolgen:if optScheduled
func (p *XPool) placeLocked_scheduled(job *xPoolJob) bool {
	if p.queued+p.repeating >= p.limits.Capacity {
		return false
	}
	if p.ctl.workers() < p.limits.Core {
		p.hireLocked()
	}
	p.enqueueLocked(job)
	p.dispatchLocked()
	return true
}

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

// rearmLocked follows a run of a periodic task: it queues the next, or ends the task.
func (p *XPool) rearmLocked(w *xPoolWorker) {
	p.repeating--
	switch f := w.future; {
	case f.series.Cancelled:
		f.endSeriesLocked()
		f.core.Fail(context.Canceled)
	case optStopOnFailure && w.err != nil:
		f.endSeriesLocked()
		f.core.Fail(w.err)
	case optPeriodicDrains && p.ctl.runState() >= pools.Stop || !optPeriodicDrains && p.ctl.runState() != pools.Running:
		f.endSeriesLocked()
		f.core.Fail(pools.ErrShutdown)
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

// closeAndPurge refuses new tasks, and drops the waiting ones that
// [!optDelayedDrains && !optPeriodicDrains] are periodic or not yet due.
// [optDelayedDrains] are periodic.
// [optPeriodicDrains] run once and are not yet due.
func (p *XPool) closeAndPurge() {
	p.mu.Lock()
	p.closeLocked(pools.Shutdown)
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
	p.holds += len(doomed)
	p.balanceLocked()
	p.unlock()
	if optDrop {
		// Deferred, so that not even runtime.Goexit in the hook leaves one out.
		for _, job := range slices.Backward(doomed) {
			defer p.drop(&job, pools.ErrShutdown)
		}
	} else {
		for _, job := range doomed {
			p.drop(&job, pools.ErrShutdown)
		}
	}
}
