//poolgen:if Executor

package templates

import "github.com/poolgen/poolgen/spec"

// An executor admits tasks as Java's ThreadPoolExecutor does, and starts whatever its queue has first.

// Executor holds for an executor, unless that is keyed or a flow pool.
func (o Options) Executor() bool {
	return o.Spec.Kind == spec.Executor && o.Spec.Queue.Kind != spec.Keyed && !o.Flow()
}

// Eager holds under grow: eager.
func (o Options) Eager() bool { return o.Spec.Workers.Eager }

var _ = plug(Options.Executor, &seam.Place, func(p *XPool, job *xPoolJob) bool {
	switch workers := p.ctl.workers(); {
	case workers < p.base.Core || !opt.Eager() && workers == 0:
		p.base.AddWorker()
	case p.base.Active < workers:
		// [Queue] A worker is idle, so nothing is queued that job could overtake.
		// [!Queue] A worker is idle.
	case opt.Eager() && workers < p.base.Max:
		p.base.AddWorker()
	case opt.Queue() && p.base.Queued < p.base.Capacity:
		p.enqueueLocked(job)
		return true
	case !opt.Eager() && workers < p.base.Max:
		p.base.AddWorker()
	default:
		return false
	}
	p.base.Active++
	p.ready.push(job)
	return true
})

var _ = plug(Options.Executor, &seam.Dispatch, func(p *XPool, job *xPoolJob) bool {
	for p.queue.pop(job) {
		if !job.isTombstone() {
			p.markDequeuedLocked(job)
			return true
		}
	}
	return false
})

var _ = plug(Options.Executor, &seam.AssignWork, func(p *XPool) {
	p.base.DismissSurplus()
	if opt.Queue() {
		var next xPoolJob
		for p.base.Queued > 0 && p.hasFreeWorkerLocked() && p.dispatchLocked(&next) {
			p.assignLocked(&next)
		}
	}
})

// hasFreeWorkerLocked reports whether a worker is idle, or may be added, for a queued task.
func (p *XPool) hasFreeWorkerLocked() bool {
	if opt.Eager() {
		return p.base.Active < p.base.Max
	} else {
		// Only a task that finds the queue full starts a worker beyond the core size.
		return p.base.Active < p.ctl.workers() || p.base.Active < p.base.Core
	}
}

var _ = plug(Options.Executor, &seam.MayTakeNext, func(p *XPool) bool {
	return opt.Queue() && p.base.Queued > 0 && p.ctl.workers() <= p.base.Max
})
