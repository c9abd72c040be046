//poolgen:if DiscardOldest

package templates

import (
	"context"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
	"github.com/poolgen/poolgen/spec"
)

// DiscardOldest holds under policy: discard-oldest.
func (o Options) DiscardOldest() bool { return o.Spec.Policy == spec.DiscardOldest }

//poolgen:doc XPool.Execute
// If the pool is full, Execute discards the oldest queued task.

var _ = plug(Options.DiscardOldest, &seam.Policy, func() poolimpl.Policy { return poolimpl.Divert })

var _ = plug(Options.DiscardOldest, &seam.HandleOverflow, func(ctx context.Context, p *XPool, job *xPoolJob) error {
	// A full pool has at least one task queued.
	var oldest xPoolJob
	p.dispatchLocked(&oldest)
	p.enqueueLocked(job)
	p.base.Dropped++
	p.base.DropAndUnlock(oldest.forRuntime(), pools.ErrDiscarded)
	return nil
})
