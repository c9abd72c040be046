//poolgen:if Custom

package templates

import (
	"context"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/spec"
)

// Custom holds under policy: custom.
func (o Options) Custom() bool { return o.Spec.Policy == spec.Custom }

//poolgen:doc XPool.Execute
// If the pool is full, Execute returns what the reject hook does.

var _ = plug(Options.Custom, &seam.Policy, func() poolimpl.Policy { return poolimpl.Divert })

var _ = plug(Options.Custom, &seam.HandleOverflow, func(ctx context.Context, p *XPool, job *xPoolJob) error {
	return p.base.RejectAndUnlock(job.forRuntime().Future, func() error { return p.onReject(ctx, job.task) })
})
