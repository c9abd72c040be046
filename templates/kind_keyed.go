//poolgen:if Keyed

package templates

import (
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/poolimpl/keyedqueue"
	"github.com/poolgen/poolgen/spec"
)

// A keyed pool starts a task only once it holds that task's key.

// Keyed holds for an executor with a keyed queue, unless that is a flow pool.
func (o Options) Keyed() bool { return o.Spec.Queue.Kind == spec.Keyed && !o.Flow() }

type keyedPool struct {
	passedOver keyedqueue.PassedOver[xPoolJob] // the blocked submitters whose keys were taken
}

var _ = plug(Options.Keyed, &seam.Init, func(p *XPool) { p.passedOver.Init(&p.blocked) })

var _ = plug(Options.Keyed, &seam.Place, func(p *XPool, job *xPoolJob) bool {
	switch {
	case p.base.Active >= p.base.Max || !p.queue.claim(job.key):
		if p.base.Queued >= p.base.Capacity {
			return false
		}
		p.enqueueLocked(job)
		return true
	case p.ctl.workers() < p.base.Core:
		p.base.AddWorker()
	}
	p.base.Active++
	p.ready.push(job)
	return true
})

//poolgen:doc XPool.submit
// Only a task that needs no slot does, since its key and a worker are free.

var _ = plug(Options.Keyed, &seam.MayOvertakeBlocked, func(p *XPool, job *xPoolJob) bool {
	return p.base.Active < p.base.Max && p.queue.isFree(job.key)
})

var _ = plug(Options.Keyed, &seam.AdmitBlocked, func(p *XPool, unblock func()) {
	unblock()
	if p.blocked.Len() > 1 && p.base.Active < p.base.Max {
		p.passedOver.Admit(p.base.Max-p.base.Active, p.admitIfKeyFreeLocked, func(a, b *xPoolJob) bool { return a.key == b.key })
	}
})

// admitIfKeyFreeLocked admits the job of a blocked submitter if its key is free, as a worker must be.
func (p *XPool) admitIfKeyFreeLocked(job *xPoolJob) bool {
	if empty(&seam.StampArrival) {
		return p.queue.isFree(job.key) && p.placeLocked(job)
	} else {
		if !p.queue.isFree(job.key) {
			return false
		}
		seam.StampArrival(p, job)
		return p.placeLocked(job)
	}
}

var _ = plug(Options.Keyed, &seam.Dispatch, func(p *XPool, job *xPoolJob) bool {
	for p.queue.pop(job) {
		if !job.isTombstone() {
			p.markDequeuedLocked(job)
			return true
		}
		p.queue.release(job.key)
	}
	return false
})

var _ = plug(Options.Keyed, &seam.Idle, func(p *XPool, w *xPoolWorker) bool {
	return p.base.Unpark(&w.life, <-p.base.Park(&w.life))
})

var _ = plug(Options.Keyed, &seam.AssignWork, func(p *XPool) {
	p.base.DismissSurplus()
	var next xPoolJob
	// Even with nothing queued, the tombstone of a cancelled task may hold a key.
	for p.base.Active < p.base.Max && p.dispatchLocked(&next) {
		p.assignLocked(&next)
	}
})

var _ = plug(Options.Keyed, &seam.Finished, func(p *XPool, w *xPoolWorker) { p.queue.release(w.key) })

var _ = plug(Options.Keyed, &seam.MayTakeNext, func(p *XPool) bool { return p.ctl.workers() <= p.base.Max })

var _ = plug(Options.Keyed, &seam.NeedsBalance, func(p *XPool) bool { return p.base.Active < p.base.Max })

var _ = plug(Options.Keyed, &seam.ReleaseAll, func(p *XPool) {
	poolimpl.WithQueueDetached(&p.base.Lifecycle, &p.queue, (*xPoolQueue).flatten)
})
