//poolgen:if ForkJoin

package templates

import (
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/spec"
)

// A fork/join pool queues its roots in order, and a worker that has none steals forks.

// ForkJoin holds for kind: forkjoin.
func (o Options) ForkJoin() bool { return o.Spec.Kind == spec.ForkJoin }

// Fails holds if the handler returns an error.
func (o Options) Fails() bool { return o.Funcs.HandlerFails }

var _ = bind[xPoolQueue, xPoolRing](Options.ForkJoin)

type forkJoinPool struct {
	crew poolimpl.Crew[XScope] // a fork may wake an idle worker without the lock
}

type forkJoinWorker struct {
	scope *XScope
	woken bool // it is to look for a fork before it idles
}

//poolgen:doc XPool.Configure
// The number of workers cannot change.

var _ = plug(Options.ForkJoin, &seam.Init, func(p *XPool) {
	p.crew.Init(&p.base.Life, poolimpl.Deques[XScope]{Enlist: p.enlist, Vacate: (*XScope).vacate, HasForks: p.hasForks})
})

var _ = plugAt(noticeLayer, Options.ForkJoin, &seam.Init, func(p *XPool) { p.base.Shrink = p.queue.shrink })

var _ = plug(Options.ForkJoin, &seam.WorkerMask, func() uint64 { return 1<<15 - 1 })

// occupied returns the number of workers that are neither idle nor inside Block.
func (c *xPoolCtl) occupied() int { return int(c.word.Load() >> 15 & (1<<15 - 1)) }

// enlist gives a new or vacant scope a worker.
func (p *XPool) enlist(s *XScope) (*poolimpl.Seat, *poolimpl.Worker, func()) {
	w := &xPoolWorker{}
	s.pool, s.worker, s.enough = p, w, poolimpl.EnoughOffers
	w.scope, w.woken = s, true
	return &s.seat, &w.life, func() { p.work(w) }
}

var _ = plug(Options.ForkJoin, &seam.Place, func(p *XPool, job *xPoolJob) bool {
	switch {
	case p.base.Queued == 0 && (p.crew.Recruit() || p.crew.HasSlack()):
		// If none was recruited, a busy one has no task, and looks at ready next.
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
		if p.queue.shrink(); !job.withdrawn() {
			p.dequeuedLocked(job)
			return true
		}
	}
	return false
})

var _ = plug(Options.ForkJoin, &seam.Idle, func(p *XPool, w *xPoolWorker) bool { return p.seekLocked(w) })

// seekLocked is what a worker does while no root is ready: it steals if it has just been
// woken or stolen, and otherwise idles. It releases the lock meanwhile, and reports whether the
// worker is to stay. Only then does it hold the lock again.
func (p *XPool) seekLocked(w *xPoolWorker) (stay bool) {
	if w.woken {
		w.woken = false // stands if a fork calls runtime.Goexit
		p.base.Unlock()
		w.woken = p.ctl.occupied() <= p.crew.Size && w.scope.steal(nil)
		p.base.Label()
		p.base.Lock()
		return true
	}
	w.scope.shrink(xPoolChunksKept)
	w.woken = p.crew.Park(&w.scope.seat, &w.life)
	return w.woken
}

var _ = plug(Options.ForkJoin, &seam.Employ, func(p *XPool) {
	p.crew.Trim()
	// While ShutdownNow has set the queue aside, its tasks still count as queued.
	for next := (xPoolJob{}); p.base.Queued > 0 && p.queue.len() > 0 && p.crew.Recruit() && p.dispatchLocked(&next); p.base.Active++ {
		p.ready.push(&next)
	}
})

// Workers are woken as they are recruited.
var _ = plug(Options.ForkJoin, &seam.Unlock, func(p *XPool) { p.base.Unlock() })

var _ = plug(Options.ForkJoin, &seam.GoesOn, func(p *XPool) bool {
	return p.base.Queued > 0 && p.ctl.occupied() <= p.crew.Size
})

var _ = plug(Options.ForkJoin, &seam.Took, func(p *XPool, w *xPoolWorker) {
	if p.ready.len() > 0 {
		// A root that came earlier may be waiting for a worker that has just stolen a fork.
		p.ready.push(&w.xPoolJob)
		p.ready.pop(&w.xPoolJob)
	}
})

var _ = plug(Options.ForkJoin, &seam.Handle, func(p *XPool, w *xPoolWorker, _ func()) { w.scope.runRoot(w) })
