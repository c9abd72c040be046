package templates

import (
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// run runs w's job. What follows is deferred, to follow a panic or runtime.Goexit too.
func (p *XPool) run(w *xPoolWorker) {
	defer p.conclude(w)
	w.err = pools.ErrGoexit // stands unless the handler returns or panics
	seam.Attempt(p, w, func() {
		seam.Handle(p, w, func() { p.handle(w) })

		seam.RunMore(p, w)
	})
}

var _ = plugAt(contextLayer, Options.Context, &seam.Attempt, func(p *XPool, w *xPoolWorker, run func()) {
	if !empty(&seam.Bind) {
		seam.Bind(w)
	} else if f := w.future; f == nil {
		w.ctx = p.base.Root.Bind(w.ctx)
	} else if seam.IsPeriodic(f) {
		w.ctx = seam.PeriodicContext(f)
	} else {
		w.ctx = &f.ctx
		defer f.ctx.End()
	}
	run()
})

// conclude passes on the outcome of w's job.
func (p *XPool) conclude(w *xPoolWorker) {
	if w.err != nil {
		if value := recover(); value != nil {
			seam.Recovered(w, value)
		}
		seam.Failed(p, w)
	}
	seam.Conclude(p, w, func() {
		if opt.Result() && w.future != nil {
			w.future.core.Result = w.result
		}
		if w.err != nil {
			p.fail(w)
		} else if w.future != nil {
			w.future.core.Succeed()
		}
	})
}

// fail has the runtime decide who hears that w's job has failed.
func (p *XPool) fail(w *xPoolWorker) {
	failure := &poolimpl.Failure{Err: w.err}
	seam.Describe(p, w, failure)
	if p.base.Fail(w.forRuntime(), failure) {
		seam.Report(p, w, func() { p.base.LogFailure(w.task, w.err) })
	}
}
