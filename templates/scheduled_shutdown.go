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
	schedule.Purge(&p.base, func(drop func(job poolimpl.Job[xPoolTask], periodic bool)) bool {
		var job xPoolJob
		if !queue.pop(&job) {
			return false
		}
		if job.isTombstone() {
			return true
		}
		if !job.endsAtShutdown(now) {
			p.queue.push(&job)
			return true
		}
		f := job.future
		job.task, f.queuedTask = f.queuedTask, job.task
		f.core.Phase = poolimpl.Withdrawn
		periodic := f.series != nil
		f.endSeriesLocked()
		drop(job.forRuntime(), periodic)
		return true
	})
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
