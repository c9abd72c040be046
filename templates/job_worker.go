//poolgen:if NotFlow

package templates

import "github.com/poolgen/poolgen/runtime/poolimpl"

// In every pool but a flow pool, a worker counts its jobs and settles their futures itself.

var _ = plug(Options.NotFlow, &seam.InitWorker, func(p *XPool, w *xPoolWorker) {
	w.impl.Promises = func() []*poolimpl.Promise { return w.forRuntime().Promises() }
})

var _ = plug(Options.NotFlow, &seam.Work, func(p *XPool, w *xPoolWorker) {
	for p.next(w) {
		w.skipped = w.future != nil && w.future.core.IsCancelled()
		if w.skipped {
			p.base.Skip(w.forRuntime())
		} else {
			p.run(w)
		}
	}
})

var _ = plug(Options.NotFlow, &seam.Next, func(p *XPool, w *xPoolWorker, takeReady func() bool) bool {
	p.base.Lock()
	if w.impl.Busy {
		p.base.CountFinished(w.skipped, w.err)
		seam.Finished(p, w)
		if w.future != nil {
			p.base.ReturnPlaces(&w.future.core.Promise)
			seam.Settle(p, w, func() { w.future.core.Settle() })
		}
		var none xPoolResult
		w.result = none

		// The next queued task takes the place of the finished one.
		if seam.MayTakeNext(p) && !seam.NeedsStart(p, w) && p.dispatchLocked(&w.xPoolJob) {
			seam.TookNext(p, w)
			seam.Started(p, w)
			if seam.NeedsBalance(p) || p.blocked.Len() > 0 {
				p.balanceLocked()
			}
			seam.Unlock(p)
			return true
		}
		p.base.Active--
		p.balanceLocked()
	} else {
		seam.WorkerStarted(p)
	}
	return takeReady()
})

var _ = plugAt(contextLayer, Options.NotFlow, &seam.Attempt, func(p *XPool, w *xPoolWorker, run func()) {
	if opt.Context() {
		if f := w.future; f == nil {
			w.ctx = p.base.Root.Bind(w.ctx)
		} else if seam.IsPeriodic(f) {
			w.ctx = seam.PeriodicContext(f)
		} else {
			w.ctx = &f.ctx
			defer f.ctx.End()
		}
	}
	run()
})

var _ = plug(Options.NotFlow, &seam.RecordOutcome, func(p *XPool, w *xPoolWorker) {
	if opt.Result() && w.future != nil {
		w.future.core.Result = w.result
	}
	if w.err != nil {
		p.fail(w)
	} else if w.future != nil {
		w.future.core.Succeed()
	}
})
