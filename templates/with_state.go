package templates

import "github.com/poolgen/poolgen/runtime/poolimpl/workerstate"

// Start holds if the spec has workers.start.
func (o Options) Start() bool { return o.Spec.Workers.Start.IsSet() }

// StartFails holds if that returns an error.
func (o Options) StartFails() bool { return o.Funcs.StartFails }

// Stop holds if the spec has workers.stop.
func (o Options) Stop() bool { return o.Spec.Workers.Stop.IsSet() }

type statefulPool struct {
	starts workerstate.Tracker
}

type statefulWorker struct {
	state    xPoolState
	startErr error // why workers.start has failed for the present task
}

var _ = plug(Options.Start, &seam.Init, func(p *XPool) { p.starts.Init(&p.base.Lifecycle) })

var _ = plugAt(handlerLayer, Options.Start, &seam.WorkerLifetime, func(p *XPool, w *xPoolWorker, work func()) {
	p.starts.StartFirst(&w.impl, func() error { return p.start(w) })
	work()
})

var _ = plug(Options.Start, &seam.NeedsStart, func(p *XPool, w *xPoolWorker) bool { return p.starts.MustLeaveTasks(&w.impl) })

var _ = plug(Options.Start, &seam.RetryStart, func(p *XPool, w *xPoolWorker) bool {
	return p.ready.len() > 0 && p.starts.StartAgain(&w.impl, func() error { return p.start(w) })
})

var _ = plug(Options.Start, &seam.TookNext, func(p *XPool, w *xPoolWorker) {
	if p.ready.len() > 0 {
		// A task that came earlier may be waiting for a worker that has yet to start.
		p.ready.push(&w.xPoolJob)
		p.ready.pop(&w.xPoolJob)
	}
})

var _ = plug(Options.Start, &seam.WouldOvertake, func(p *XPool) bool { return p.ready.len() > 0 })

//poolgen:doc XPool.Call
// [Start] It does not wait for workers.start once ctx has ended.

var _ = plugAt(startLayer, Options.Start, &seam.Started, func(p *XPool, w *xPoolWorker) {
	if !opt.Flow() && w.future != nil {
		w.future.core.Claim()
	}
})

var _ = plugAt(startLayer, Options.Start, &seam.Attempt, func(p *XPool, w *xPoolWorker, run func()) {
	if !w.impl.Started {
		p.startWithJob(w)
	}
	if w.skipped {
		w.err = w.startErr
		return
	}
	run()
})

// startWithJob calls workers.start for a worker that already has a job. That may take long, so
// the job is skipped if its context ends meanwhile.
func (p *XPool) startWithJob(w *xPoolWorker) {
	if opt.Flow() {
		defer func() { w.skipped = !w.run.BeginAfterStart() }()
	} else if w.future != nil {
		workerstate.Unclaim(&p.base, &w.impl, &w.future.core)
		defer workerstate.ClaimOrSkip(&p.base, &w.impl, w.forRuntime(), &w.skipped)
	}
	w.startErr = p.starts.Start(&w.impl, func() error { return p.start(w) })
}

var _ = plugAt(startLayer, Options.Start, &seam.Conclude, func(p *XPool, w *xPoolWorker, record func()) {
	if w.skipped {
		p.starts.LogUnusedStart(w.err)
		if opt.Recover() {
			w.panicked = false
		}
	} else {
		record()
	}
})

var _ = plugAt(checkLayer, Options.StartFails, &seam.Attempt, func(p *XPool, w *xPoolWorker, run func()) {
	if !w.impl.Started {
		w.err = w.startErr
		return
	}
	run()
})

var _ = plug(Options.Stop, &seam.WorkerLifetime, func(p *XPool, w *xPoolWorker, work func()) {
	defer workerstate.Stop(&p.base.Lifecycle, pick(opt.Start(), &p.starts, nil), &w.impl, func() error { return p.stop(w) })
	work()
})

var _ = plug(Options.Stop, &seam.RunInCaller, func(p *XPool, w *xPoolWorker, work func()) {
	defer workerstate.Stop(&p.base.Lifecycle, pick(opt.Start(), &p.starts, nil), &w.impl, func() error { return p.stop(w) })
	work()
})
