package templates

import "github.com/poolgen/poolgen/runtime/poolimpl"

// Timeout holds if each run has a deadline.
func (o Options) Timeout() bool { return o.Spec.Timeout.Value > 0 }

var _ = plugAt(handlerLayer, Options.Timeout, &seam.Attempt, func(p *XPool, w *xPoolWorker, run func()) {
	ctx, cancel := poolimpl.WithTimeout(w.ctx, xPoolTimeout)
	defer cancel()
	w.ctx = ctx
	run()
})
