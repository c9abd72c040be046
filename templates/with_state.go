package templates

// Start holds if the spec has workers.start.
func (o Options) Start() bool { return o.Spec.Workers.Start.IsSet() }

// StartFails holds if that returns an error.
func (o Options) StartFails() bool { return o.Funcs.StartFails }

// Stop holds if the spec has workers.stop.
func (o Options) Stop() bool { return o.Spec.Workers.Stop.IsSet() }

type statefulWorker struct {
	state     xPoolState
	unstarted error // why workers.start has failed for the present task
}

var _ = plug(Options.Start, &seam.Init, func(p *XPool) { p.base.ExpectStarts() })

var _ = plugAt(handlerLayer, Options.Start, &seam.Serve, func(p *XPool, w *xPoolWorker, work func()) {
	p.base.StartFirst(&w.life, func() error { return p.start(w) })
	work()
})

var _ = plug(Options.Start, &seam.Unfit, func(p *XPool, w *xPoolWorker) bool { return p.base.Unfit(&w.life) })

var _ = plug(Options.Start, &seam.Recovers, func(p *XPool, w *xPoolWorker) bool {
	return p.ready.len() > 0 && p.base.StartAgain(&w.life, func() error { return p.start(w) })
})

var _ = plug(Options.Start, &seam.Took, func(p *XPool, w *xPoolWorker) {
	if p.ready.len() > 0 {
		// A task that came earlier may be waiting for a worker that has yet to start.
		p.ready.push(&w.xPoolJob)
		p.ready.pop(&w.xPoolJob)
	}
})

var _ = plug(Options.Start, &seam.Overtakes, func(p *XPool) bool { return p.ready.len() > 0 })

var _ = plugAt(startLayer, Options.Start, &seam.Attempt, func(p *XPool, w *xPoolWorker, run func()) {
	if !w.life.Started() {
		w.unstarted = p.base.Start(&w.life, func() error { return p.start(w) })
	}
	run()
})

var _ = plugAt(checkLayer, Options.StartFails, &seam.Attempt, func(p *XPool, w *xPoolWorker, run func()) {
	if !w.life.Started() {
		w.err = w.unstarted
		return
	}
	run()
})

var _ = plug(Options.Stop, &seam.Serve, func(p *XPool, w *xPoolWorker, work func()) {
	defer p.base.Retire(&w.life, func() error { return p.stop(w) })
	work()
})

var _ = plug(Options.Stop, &seam.Borrow, func(p *XPool, w *xPoolWorker, work func()) {
	defer p.base.Retire(&w.life, func() error { return p.stop(w) })
	work()
})
