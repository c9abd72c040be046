//poolgen:if Synchronous

package templates

import "github.com/poolgen/poolgen/spec"

// Synchronous holds if the pool admits a task only to a worker.
func (o Options) Synchronous() bool { return o.Spec.Queue.Kind == spec.Synchronous }

//poolgen:doc XPool.Call
// It waits for a running task even if ctx ends.

//poolgen:doc XFuture.Cancel
// It returns false, since this pool admits a task only to a worker.

//poolgen:doc XPool.ShutdownNow
// It returns nil, since this pool queues nothing.

var _ = plug(Options.Synchronous, &seam.Cancel, func(f *XFuture, _ func() bool) bool {
	f.pool.base.CancelActive(&f.core, pick(opt.Context(), &f.ctx, nil))
	return false
})
