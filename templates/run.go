package templates

import (
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// run runs w's job. conclude is deferred so that it also runs after a panic or runtime.Goexit.
func (p *XPool) run(w *xPoolWorker) {
	defer p.conclude(w)
	w.err = pools.ErrGoexit // This is overwritten if the handler returns or panics.
	seam.Attempt(p, w, func() {
		seam.Handle(p, w, func() { p.handle(w) })

		seam.RunMore(p, w)
	})
}

// conclude passes on the outcome of w's job.
func (p *XPool) conclude(w *xPoolWorker) {
	if w.err != nil { // run set an error beforehand, so nil rules out a panic.
		if value := recover(); value != nil {
			seam.Recovered(w, value)
		}
	}
	seam.Conclude(p, w, func() {
		seam.RecordOutcome(p, w)
	})
}

// fail passes the failure of w's job to the runtime, and reports it if no caller will see it.
func (p *XPool) fail(w *xPoolWorker) {
	failure := &poolimpl.Failure{Err: w.err}
	seam.Describe(p, w, failure)
	if p.base.Fail(w.forRuntime(), failure) {
		seam.Report(p, w, func() { p.base.LogFailure(w.task, w.err) })
	}
}
