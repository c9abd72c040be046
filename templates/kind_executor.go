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
	hasPlace := p.base.PlacesInUse() < p.base.Max
	switch {
	case hasPlace && p.ctl.workers() < p.base.Core:
		p.base.AddWorker()
	case hasPlace && (opt.Eager() || p.hasFreeWorkerLocked() || p.ctl.workers() == 0):
		// Nothing is queued that job could overtake.
	case p.base.Queued < p.base.Capacity:
		p.enqueueLocked(job)
		return true
	case !hasPlace:
		return false
	}
	// [!Eager] If the queue is full, this adds a worker beyond the core size.
	p.assignLocked(job)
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
	var next xPoolJob
	for p.base.Queued > 0 && p.hasFreeWorkerLocked() && p.dispatchLocked(&next) {
		p.assignLocked(&next)
	}
})

// hasFreeWorkerLocked reports whether a worker is idle, or may be added, for a queued task.
func (p *XPool) hasFreeWorkerLocked() bool {
	if opt.Eager() {
		return p.base.PlacesInUse() < p.base.Max
	} else {
		// Only a queue that is full starts a worker beyond the core size.
		mayAdd := p.base.PlacesInUse() < p.base.Core || p.base.Queued > p.base.Capacity
		return p.base.PlacesInUse() < p.base.Max && (p.base.Active < p.ctl.workers() || mayAdd)
	}
}

var _ = plug(Options.Executor, &seam.MayTakeNext, func(p *XPool) bool {
	return p.base.Queued > 0 && p.base.PlacesInUse() <= p.base.Max
})
