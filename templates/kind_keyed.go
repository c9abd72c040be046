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

type keyedFuture struct {
	key xPoolKey // of its task, once that has been queued
}

var _ = plug(Options.Keyed, &seam.Enqueued, func(job *xPoolJob) { job.future.key = job.key })

var _ = plug(Options.Keyed, &seam.InitWorker, func(p *XPool, w *xPoolWorker) {
	w.impl.HoldsKeyOf = func(future poolimpl.Canceler) bool {
		f := future.(*XFuture)
		return f.core.Phase == poolimpl.Queued && f.key == w.key
	}
})

var _ = plug(Options.Keyed, &seam.Init, func(p *XPool) { p.passedOver.Init(&p.blocked) })

var _ = plug(Options.Keyed, &seam.Place, func(p *XPool, job *xPoolJob) bool {
	mayStart := p.base.PlacesInUse() < p.base.Max && p.queue.claim(job.key)
	if !mayStart {
		if p.base.Queued >= p.base.Capacity {
			return false
		}
		p.enqueueLocked(job)
		return true
	}
	if p.ctl.workers() < p.base.Core {
		p.base.AddWorker()
	}
	p.assignLocked(job)
	return true
})

//poolgen:doc XPool.submit
// The exception is a task whose key and a worker are free, since it needs no slot in the queue.

var _ = plug(Options.Keyed, &seam.MayOvertakeBlocked, func(p *XPool, job *xPoolJob) bool {
	return p.base.PlacesInUse() < p.base.Max && p.queue.isFree(job.key)
})

// This follows the body that admits blocked submitters in order.
var _ = plugAt(handlerLayer, Options.Keyed, &seam.AdmitBlocked, func(p *XPool) {
	// The first blocked submitter must wait, but one behind it may have a key that is free.
	if p.blocked.Len() > 1 && p.base.PlacesInUse() < p.base.Max {
		freeWorkers := p.base.Max - p.base.PlacesInUse()
		sameKey := func(a, b *xPoolJob) bool { return a.key == b.key }
		p.passedOver.Admit(freeWorkers, p.admitIfKeyFreeLocked, sameKey)
	}
})

// admitIfKeyFreeLocked admits the job of a blocked submitter if its key is free. A worker must be free.
func (p *XPool) admitIfKeyFreeLocked(job *xPoolJob) bool {
	if !p.queue.isFree(job.key) {
		return false
	}
	seam.StampArrival(p, job)
	return p.placeLocked(job)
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

var _ = plug(Options.Keyed, &seam.AssignWork, func(p *XPool) {
	p.base.DismissSurplus()
	var next xPoolJob
	// Even with nothing queued, the tombstone of a cancelled task may hold a key.
	for p.base.PlacesInUse() < p.base.Max && p.dispatchLocked(&next) {
		p.assignLocked(&next)
	}
})

var _ = plug(Options.Keyed, &seam.Finished, func(p *XPool, w *xPoolWorker) { p.queue.release(w.key) })

var _ = plug(Options.Keyed, &seam.MayTakeNext, func(p *XPool) bool { return p.base.PlacesInUse() <= p.base.Max })

var _ = plug(Options.Keyed, &seam.NeedsBalance, func(p *XPool) bool { return p.base.PlacesInUse() < p.base.Max })

var _ = plug(Options.Keyed, &seam.ReleaseAll, func(p *XPool) {
	poolimpl.WithQueueDetached(&p.base.Lifecycle, &p.queue, (*xPoolQueue).flatten)
})
