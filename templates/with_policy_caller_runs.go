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

type callerWorker struct {
	forOutsider bool // it stands for an outsider that runs its own task
}

//poolgen:doc XPool.Execute
// If the pool is full, Execute runs the task itself and returns nil.

var _ = plug(Options.CallerRuns, &seam.Policy, func() poolimpl.Policy { return poolimpl.Divert })

var _ = plug(Options.CallerRuns, &seam.HandleOverflow, func(ctx context.Context, p *XPool, job *xPoolJob) error {
	p.base.RunAndUnlock(job.forRuntime().Future, func() {
		w := &xPoolWorker{xPoolJob: *job}
		if opt.Context() {
			w.forOutsider = !p.base.IsOwnCall(ctx)
		}
		p.runInCaller(w)
	})
	return nil
})

// runInCaller runs w's job on the submitter's goroutine. w.impl.Busy stays false, which tells w from a real worker.
func (p *XPool) runInCaller(w *xPoolWorker) {
	seam.RunInCaller(p, w, func() { p.run(w) })
}

var _ = plugAt(contextLayer, Options.CallerRuns, &seam.Attempt, func(p *XPool, w *xPoolWorker, run func()) {
	if opt.Context() && w.forOutsider {
		w.ctx = p.base.Root.WithDescent(w.ctx, false) // The task has the standing of its submitter.
	}
	run()
})

var _ = plug(Options.CallerRuns, &seam.IsCaller, func(w *xPoolWorker) bool { return !w.impl.Busy })

var _ = plug(Options.CallerRuns, &seam.Describe, func(p *XPool, w *xPoolWorker, failure *poolimpl.Failure) {
	failure.CallerExited = !w.impl.Busy && poolimpl.ErrorIs(w.err, pools.ErrGoexit)
})
