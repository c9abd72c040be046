//poolgen:if Flow

package templates

// A flow pool's worker takes runs, each of one task or a batch, and only records their outcome. The
// runtime retries or counts each task, and settles its future.

var _ = plug(Options.Flow, &seam.InitWorker, func(p *XPool, w *xPoolWorker) { p.flow.InitWorker(&w.impl, &w.run) })

var _ = plug(Options.Flow, &seam.Work, func(p *XPool, w *xPoolWorker) {
	for p.next(w) {
		w.skipped = !w.run.Begin(&w.impl)
		if w.skipped {
			continue
		}
		p.run(w)
		if opt.Retry() {
			w.run.MarkReturned()
		}
	}
})

var _ = plug(Options.Flow, &seam.Next, func(p *XPool, w *xPoolWorker, takeReady func() bool) bool {
	p.flow.FinishAndLock(w.run)
	if w.impl.Busy {
		var none xPoolResult
		w.result = none

		// The next run takes the place of the finished one.
		if !seam.NeedsStart(p, w) && p.dispatchLocked(&w.xPoolJob) {
			seam.TookNext(p, w)
			seam.Started(p, w)
			if p.flow.NeedsBalance() {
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

var _ = plugAt(contextLayer, Options.Flow, &seam.Attempt, func(p *XPool, w *xPoolWorker, run func()) {
	if opt.Context() && !opt.Batch() {
		defer w.run.EndContext()
	}
	if opt.Context() {
		w.ctx = w.run.Context()
	}
	run()
})

var _ = plugAt(measureLayer, Options.Flow, &seam.Attempt, func(p *XPool, w *xPoolWorker, run func()) {
	if opt.Recover() {
		w.panicked = false
	}
	run()
})

var _ = plug(Options.Flow, &seam.Panicked, func(w *xPoolWorker) { w.run.MarkPanicked() })

// FlowUnbatched holds for a flow pool whose handler takes one task at a time.
func (o Options) FlowUnbatched() bool { return o.Flow() && !o.Batch() }

var _ = plug(Options.FlowUnbatched, &seam.RecordOutcome, func(p *XPool, w *xPoolWorker) {
	if opt.Result() {
		w.run.Record(w.result, w.err)
	} else {
		w.run.RecordError(w.err)
	}
})
