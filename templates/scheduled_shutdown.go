//poolgen:if HeapScheduled

package templates

import (
	"time"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/poolimpl/schedule"
)

// DelayedDrains holds under delayed_after_shutdown: run.
func (o Options) DelayedDrains() bool { return o.Spec.Schedule.DelayedAfterShutdown }

// PeriodicDrains holds under periodic_after_shutdown: run.
func (o Options) PeriodicDrains() bool { return o.Spec.Schedule.PeriodicAfterShutdown }

// purgeLocked takes out of the queue the tasks that
// [!DelayedDrains && !PeriodicDrains] are periodic or not yet due,
// [DelayedDrains] are periodic,
// [PeriodicDrains] run once and are not yet due,
// and drops them.
func (p *XPool) purgeLocked() {
	p.followWallLocked()
	now := p.clock.Tick()
	queue := p.queue
	p.queue = xPoolQueue{}
	purge := &schedule.Purge[xPoolTask]{Base: &p.base}
	p.base.StartShutdownSteps(func() (more bool) {
		var job xPoolJob
		switch {
		case !queue.pop(&job):
			purge.Finish()
			return false
		case job.isTombstone():
		case job.endsAtShutdown(now):
			purge.Drop(p.withdrawLocked(&job))
		default:
			p.queue.push(&job)
		}
		return true
	})
}

// withdrawLocked ends a job that purgeLocked has taken out of the queue.
func (p *XPool) withdrawLocked(job *xPoolJob) schedule.PurgedTask[xPoolTask] {
	p.markDequeuedLocked(job)
	f := job.future
	f.core.Withdraw()
	task := schedule.PurgedTask[xPoolTask]{Job: job.forRuntime(), Recipients: poolimpl.RecipientsOf(&f.core.Promise), Periodic: f.series != nil}
	f.endSeriesLocked()
	return task
}

// endsAtShutdown reports whether a Shutdown at the time now drops job from the queue.
func (job *xPoolJob) endsAtShutdown(now time.Duration) bool {
	if job.future == nil {
		return false
	}
	periodic := job.future.series != nil
	if opt.DelayedDrains() {
		return periodic
	} else if opt.PeriodicDrains() {
		return !periodic && job.due > now
	} else {
		return periodic || job.due > now
	}
}
