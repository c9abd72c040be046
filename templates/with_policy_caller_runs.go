//poolgen:if CallerRuns

package templates

import (
	"context"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
	"github.com/poolgen/poolgen/spec"
)

// CallerRuns holds under policy: caller-runs.
func (o Options) CallerRuns() bool { return o.Spec.Policy == spec.CallerRuns }

//poolgen:doc XPool.Execute
// If the pool is full, Execute runs the task itself and returns nil.

var _ = plug(Options.CallerRuns, &seam.Policy, func() poolimpl.Policy { return poolimpl.Divert })

var _ = plug(Options.CallerRuns, &seam.HandleOverflow, func(ctx context.Context, p *XPool, job *xPoolJob) error {
	p.base.RunAndUnlock(job.forRuntime().Future, func() { p.runInCaller(&xPoolWorker{xPoolJob: *job}) })
	return nil
})

// runInCaller runs w's job on the submitter's goroutine. w.busy stays false, which tells w from a real worker.
func (p *XPool) runInCaller(w *xPoolWorker) {
	seam.RunInCaller(p, w, func() { p.run(w) })
}

var _ = plug(Options.CallerRuns, &seam.IsCaller, func(w *xPoolWorker) bool { return !w.busy })

var _ = plug(Options.CallerRuns, &seam.Describe, func(p *XPool, w *xPoolWorker, failure *poolimpl.Failure) {
	failure.CallerExited = !w.busy && poolimpl.ErrorIs(w.err, pools.ErrGoexit)
})
