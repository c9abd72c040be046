//poolgen:if ForkJoin

package templates

import (
	"github.com/poolgen/poolgen/runtime/poolimpl/forkjoin"
	"github.com/poolgen/poolgen/spec"
)

// A fork/join pool queues its roots in order, and a worker that has none steals forks.

// ForkJoin holds for kind: forkjoin.
func (o Options) ForkJoin() bool { return o.Spec.Kind == spec.ForkJoin }

// Fails holds if the handler returns an error.
func (o Options) Fails() bool { return o.Funcs.HandlerFails }

var _ = bind[xPoolQueue, xPoolRing](Options.ForkJoin)

type forkJoinPool struct {
	workers forkjoin.Workers[XScope]
}

type forkJoinWorker struct {
	scope *XScope
	stole bool // its latest task was a stolen fork, so a queued root comes next
}

//poolgen:doc XPool.Configure
// The number of workers cannot change.

var _ = plug(Options.ForkJoin, &seam.Init, func(p *XPool) { p.workers.Init(&p.base.Lifecycle, p.spawnWithScopeLocked) })

// busyWorkers returns the number of workers that are not idle, inside Block, or parked in a join.
func (c *xPoolCtl) busyWorkers() int {
	return int(c.word.Load() >> forkjoin.BusyShift & forkjoin.BusyMask)
}

// spawnWithScopeLocked starts a worker, with a scope of its own.
func (p *XPool) spawnWithScopeLocked() {
	w := &xPoolWorker{}
	s := &XScope{pool: p, worker: w, offersWanted: forkjoin.EnoughOffers}
	p.workers.InitSlot(&s.slot, &w.impl, s, &s.top, &s.bottom)
	stateOf := func(frame *xPoolFrame) *forkjoin.FrameState[XScope] { return &frame.state }
	s.frames.Init(&p.base.Mutex, &s.slot, stateOf, func(frame *xPoolFrame) { frame.scope = s })
	w.scope = s
	seam.InitWorker(p, w)
	p.base.StartWorker(&w.impl, func() { p.work(w) })
}

var _ = plug(Options.ForkJoin, &seam.Place, func(p *XPool, job *xPoolJob) bool {
	switch {
	case p.base.Queued == 0 && p.workers.Reserve():
		p.base.Active++
		p.ready.push(job)
	case p.base.Queued < p.base.Capacity:
		p.enqueueLocked(job)
	default:
		return false
	}
	return true
})

var _ = plug(Options.ForkJoin, &seam.Dispatch, func(p *XPool, job *xPoolJob) bool {
	for p.queue.pop(job) {
		p.queue.shrink()
		if !job.isTombstone() {
			p.markDequeuedLocked(job)
			return true
		}
	}
	return false
})

var _ = plug(Options.ForkJoin, &seam.AssignStandIn, func(p *XPool, job *xPoolJob) {
	p.workers.WakeStandIn()
	p.base.Active++
	p.ready.push(job)
})

var _ = plug(Options.ForkJoin, &seam.Idle, func(p *XPool, w *xPoolWorker) bool { return p.findWorkLocked(w) })

// findWorkLocked is what a worker does while no root is ready: it takes a queued root, steals or idles. It may release
// the lock meanwhile. It returns true with the lock held, or false without it if the worker is to leave.
func (p *XPool) findWorkLocked(w *xPoolWorker) (stay bool) {
	rootComesNext := w.stole && p.base.Queued > 0 && p.workers.MayTakeRoot()
	if rootComesNext && p.promoteRootLocked() {
		p.workers.WakeThief() // This worker may have been woken for a fork, which it now leaves.
		p.balanceLocked()
		return true
	}
	if w.scope.stealLocked(nil) {
		w.stole = true
		p.base.SetProfileLabel()
		return true
	}
	return p.workers.Park(&w.scope.slot, &w.impl)
}

// promoteRootLocked makes the first queued root ready, and reports whether there was one.
func (p *XPool) promoteRootLocked() bool {
	var job xPoolJob
	if !p.dispatchLocked(&job) {
		return false
	}
	p.base.Active++
	p.ready.push(&job)
	return true
}

var _ = plug(Options.ForkJoin, &seam.AssignWork, func(p *XPool) {
	p.workers.DismissSurplus()
	// While ShutdownNow has set the queue aside, its tasks still count as queued.
	for p.base.Queued > 0 && p.queue.len() > 0 && p.workers.WakeOrAddWorker() {
		p.promoteRootLocked()
	}
})

// A worker is woken as soon as a root is made ready for it, so there is none to wake here.
var _ = plug(Options.ForkJoin, &seam.Unlock, func(p *XPool) { p.base.Unlock() })

var _ = plug(Options.ForkJoin, &seam.MayTakeNext, func(p *XPool) bool {
	return p.base.Queued > 0 && p.workers.MayTakeRoot()
})

var _ = plug(Options.ForkJoin, &seam.TookNext, func(p *XPool, w *xPoolWorker) {
	if p.ready.len() > 0 {
		// A root that came earlier may be waiting for a worker that is still waking.
		p.ready.push(&w.xPoolJob)
		p.ready.pop(&w.xPoolJob)
	}
})

var _ = plug(Options.ForkJoin, &seam.Started, func(p *XPool, w *xPoolWorker) { w.stole = false })

var _ = plug(Options.ForkJoin, &seam.Handle, func(p *XPool, w *xPoolWorker, _ func()) { w.scope.runRoot(w) })
