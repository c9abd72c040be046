//poolgen:if HeapScheduled

package templates

import (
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
	schedule.Purge(&p.base, func(drop func(job poolimpl.Job[xPoolTask], periodic bool)) (more bool) {
		var job xPoolJob
		more = queue.pop(&job)
		switch f := job.future; {
		case !more || job.isTombstone():
		case f != nil && (!opt.PeriodicDrains() && f.series != nil ||
			!opt.DelayedDrains() && (!opt.PeriodicDrains() || f.series == nil) && job.due > now):
			job.task, f.queuedTask, f.core.Phase = f.queuedTask, job.task, poolimpl.Withdrawn
			periodic := f.series != nil
			f.endSeriesLocked()
			drop(job.forRuntime(), periodic)
		default:
			p.queue.push(&job)
		}
		return more
	})
}
