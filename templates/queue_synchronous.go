//poolgen:if Synchronous

package templates

import "github.com/poolgen/poolgen/spec"

// Synchronous holds if the pool admits an outsider's task only to a worker. Its queue has no capacity,
// and so holds only what the pool's own tasks submit.
func (o Options) Synchronous() bool { return o.Spec.Queue.Kind == spec.Synchronous }

var _ = bind[xPoolQueue, xPoolRing](Options.Synchronous)

var _ = plugAt(handlerLayer, Options.Synchronous, &seam.AssignWork, func(p *XPool) { p.queue.shrink() })
