package templates

// Start holds if the spec has workers.start.
func (o Options) Start() bool { return o.Spec.Workers.Start.IsSet() }

// StartFails holds if that returns an error.
func (o Options) StartFails() bool { return o.Funcs.StartFails }

// Stop holds if the spec has workers.stop.
func (o Options) Stop() bool { return o.Spec.Workers.Stop.IsSet() }

type statefulWorker struct {
	state     xPoolState
	started   bool  // workers.start has succeeded
	unstarted error // why its last try did not
}

var _ = plug(Options.Start, &seam.Init, func(p *XPool) { p.base.ExpectSlowStarts() })

var _ = plugAt(handlerLayer, Options.Start, &seam.Serve, func(p *XPool, w *xPoolWorker, work func()) {
	// If this fails, run tries again.
	if w.life.Replaced() {
		w.started = false // since the old goroutine's state or thread is gone
	} else if opt.StartFails() {
		p.base.Try("workers.start", func() error {
			p.start(w)
			return w.unstarted
		})
	} else {
		p.base.Guard("workers.start", func() { p.start(w) })
	}
	work()
})

var _ = plug(Options.Start, &seam.Took, func(p *XPool, w *xPoolWorker) {
	if p.ready.len() > 0 {
		// A task that came earlier may be waiting for a worker that is slow to start.
		p.ready.push(&w.xPoolJob)
		p.ready.pop(&w.xPoolJob)
	}
})

var _ = plug(Options.Start, &seam.Overtakes, func(p *XPool) bool { return p.ready.len() > 0 })

var _ = plugAt(startLayer, Options.Start, &seam.Attempt, func(p *XPool, w *xPoolWorker, run func()) {
	if !w.started {
		p.start(w)
	}
	run()
})

var _ = plugAt(checkLayer, Options.StartFails, &seam.Attempt, func(p *XPool, w *xPoolWorker, run func()) {
	if !w.started {
		w.err = w.unstarted
		return
	}
	run()
})

var _ = plug(Options.Stop, &seam.Serve, func(p *XPool, w *xPoolWorker, work func()) {
	defer p.base.Retire(&w.life, func() error { return pick(opt.Start(), p.retire, p.stop)(w) })
	work()
})

var _ = plug(Options.Stop, &seam.Borrow, func(p *XPool, w *xPoolWorker, work func()) {
	defer p.base.Retire(&w.life, func() error { return pick(opt.Start(), p.retire, p.stop)(w) })
	work()
})

// retire runs workers.stop, if w has anything to release.
func (p *XPool) retire(w *xPoolWorker) error {
	if !w.started {
		return nil
	}
	return p.stop(w)
}
