//poolgen:if HeapScheduled

package templates

import (
	"context"
	"time"

	"github.com/poolgen/poolgen/runtime/poolimpl/schedule"
	"github.com/poolgen/poolgen/runtime/pools"
)

// A scheduled pool queues every task, and starts the first once it is due.

// HeapScheduled holds for a scheduled pool, unless that is a flow pool.
func (o Options) HeapScheduled() bool { return o.Scheduled() && !o.Flow() }

// CoreTimeout holds if core workers expire too.
func (o Options) CoreTimeout() bool { return o.Spec.Workers.CoreTimeout }

type scheduledPool struct {
	repeating int // the number of periodic tasks that have a worker; each keeps its slot in the queue
	clock     schedule.Clock
}

type scheduledJob struct {
	due time.Duration // on the pool's clock; 0 for as soon as it is admitted
}

var _ = plug(Options.HeapScheduled, &seam.Init, func(p *XPool) {
	p.clock.Init(p.onTimer)
	p.base.OnStats(func(stats *pools.Stats) {
		stats.Delayed = stats.Queued - p.queue.countDue(p.clock.Peek())
	})
})

var _ = plug(Options.HeapScheduled, &seam.Place, func(p *XPool, job *xPoolJob) bool {
	if p.fullLocked() {
		// A task may have come due whose timer has yet to fire.
		p.clock.Tick()
		p.assignDueLocked()
		if p.fullLocked() {
			if p.ready.len() > 0 {
				// A submitter that goes on to block releases the lock without waking a worker.
				p.base.WakeWorker()
			}
			return false
		}
	}
	p.setDueLocked(job)
	if p.ctl.workers() < p.base.Core {
		p.base.AddWorker()
	}
	p.enqueueLocked(job)
	// Unless the timer already covers job, start what is due or set the timer.
	if !p.clock.FiresBy(job.due) {
		p.assignDueLocked()
	}
	return true
})

var _ = plug(Options.HeapScheduled, &seam.BeforeExceeding, func(p *XPool, job *xPoolJob) { p.setDueLocked(job) })

// setDueLocked turns the time that the submitter of job has asked for into its time in the queue.
func (p *XPool) setDueLocked(job *xPoolJob) {
	if job.future != nil && job.future.core.OnWall {
		job.due = p.clock.FromWall(job.due)
	}
	// A task without a delay must not overtake those that came due before now. Neither must one that
	// may have been blocked until after its time.
	if job.due == 0 || p.blocked.Len() > 0 {
		job.due = p.clock.NotBeforeNow(job.due)
	}
}

var _ = plug(Options.HeapScheduled, &seam.IsDelayed, func(job *xPoolJob) bool { return job.isDelayed() })

// isDelayed reports whether a new job is periodic or not yet due.
func (job *xPoolJob) isDelayed() bool {
	return job.future != nil && (job.due != 0 || job.future.series != nil)
}

var _ = plug(Options.HeapScheduled, &seam.Enqueued, func(job *xPoolJob) { job.future.due = job.due })

var _ = plug(Options.HeapScheduled, &seam.Restore, func(job *xPoolJob) { job.due = job.future.due })

var _ = plug(Options.HeapScheduled, &seam.MustWait, func(p *XPool, job *xPoolJob) bool { return !p.hasComeDueLocked(job.future) })

// hasComeDueLocked reports whether the queued task of f is due. If not, the timer is set for it.
func (p *XPool) hasComeDueLocked(f *XFuture) bool {
	p.followWallLocked()
	return p.clock.Reached(f.due)
}

var _ = plug(Options.HeapScheduled, &seam.AssignStandIn, func(p *XPool, job *xPoolJob) {
	if job.future.series != nil {
		p.repeating++
		p.queue.sweep() // Its tombstone would count as a task again once the next run is queued.
	}
})

// fullLocked reports whether every slot of the queue is taken, or kept for a periodic task.
func (p *XPool) fullLocked() bool { return p.base.Queued+p.repeating >= p.base.Capacity }

var _ = plug(Options.HeapScheduled, &seam.Dispatch, func(p *XPool, job *xPoolJob) bool {
	if p.clock.FollowsWall() {
		p.followWallLocked()
	}
	for p.dueLocked() && p.queue.pop(job) {
		if job.isTombstone() {
			continue
		}
		if job.future != nil && job.future.series != nil {
			p.repeating++
		}
		p.markDequeuedLocked(job)
		return true
	}
	return false
})

// followWallLocked moves the tasks that are due at a time of day, if the wall clock has stepped.
func (p *XPool) followWallLocked() {
	step := p.clock.WallStep(&p.base.Lifecycle)
	if step == 0 {
		return
	}
	p.queue.move(func(f *XFuture) time.Duration {
		if f.core.OnWall {
			f.due = p.clock.Moved(f.due, step, f.series)
		}
		return f.due
	})
}

// dueLocked reports whether the head of the queue is to be taken now.
func (p *XPool) dueLocked() bool {
	if p.queue.len() == 0 {
		return false
	}
	due, f := p.queue.first()
	return f != nil && f.hasLeftQueue() || p.clock.Reached(due)
}

var _ = plug(Options.HeapScheduled, &seam.AssignWork, func(p *XPool) {
	p.base.DismissSurplus()
	p.assignDueLocked()
})

// assignDueLocked gives the free workers the tasks that are due. If a worker stays free,
// the timer is set for the next task; if none does, the first to finish looks again.
func (p *XPool) assignDueLocked() {
	var job xPoolJob
	for p.base.PlacesInUse() < p.base.Max && p.dispatchLocked(&job) {
		p.assignLocked(&job)
	}
	if p.base.Queued == 0 {
		p.clock.StopWatching()
	}
	if opt.CoreTimeout() {
		p.base.KeepLastWorker(p.base.Queued > 0)
	}
}

// onTimer reads the clock, and starts the tasks that have come due.
func (p *XPool) onTimer() {
	p.base.Lock()
	defer p.unlock()
	p.clock.StopTimer()
	p.clock.Tick()
	p.balanceLocked()
}

var _ = plug(Options.HeapScheduled, &seam.Finished, func(p *XPool, w *xPoolWorker) { p.clock.Tick() })

var _ = plug(Options.HeapScheduled, &seam.MayTakeNext, func(p *XPool) bool {
	return p.base.Queued > 0 && p.base.PlacesInUse() <= p.base.Max
})

var _ = plug(Options.HeapScheduled, &seam.NeedsBalance, func(p *XPool) bool { return true })

var _ = plug(Options.HeapScheduled, &seam.WaitIdle, func(ctx context.Context, p *XPool, wait func() error) error {
	p.onTimer() // A task may be due whose timer has yet to fire.
	return wait()
})

var _ = plug(Options.HeapScheduled, &seam.ReleaseAll, func(p *XPool) {
	p.followWallLocked()
	p.clock.MakeAllDue()
})
