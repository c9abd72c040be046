//poolgen:if Discard

package templates

import (
	"context"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
	"github.com/poolgen/poolgen/spec"
)

// Discard holds under policy: discard.
func (o Options) Discard() bool { return o.Spec.Policy == spec.Discard }

//poolgen:doc XPool.Execute
// If the pool is full, Execute discards the task and returns nil.

var _ = plug(Options.Discard, &seam.Policy, func() poolimpl.Policy { return poolimpl.Divert })

var _ = plug(Options.Discard, &seam.HandleOverflow, func(ctx context.Context, p *XPool, job *xPoolJob) error {
	p.base.Rejected++
	p.base.DropAndUnlock(job.forRuntime(), pools.ErrDiscarded)
	return nil
})
