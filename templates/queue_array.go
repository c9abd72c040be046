//poolgen:if Array

package templates

import (
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/spec"
)

// Array holds if the queue is a ring that is allocated up front.
func (o Options) Array() bool { return o.Executor() && o.Spec.Queue.Kind == spec.Array }

var _ = bind[xPoolQueue, xPoolRing](Options.Array)

var _ = plug(Options.Array, &seam.Init, func(p *XPool) { p.resizeQueueLocked() })

// The pool's own tasks may have made the queue grow beyond its capacity.
var _ = plugAt(handlerLayer, Options.Array, &seam.AssignWork, func(p *XPool) {
	if p.base.Queued == 0 {
		p.resizeQueueLocked()
	}
})

// resizeQueueLocked gives the queue as many slots as its capacity.
func (p *XPool) resizeQueueLocked() { p.queue.resize(p.base.Capacity) }

// extend takes at most n adjacent free slots, and returns them.
func (r *xPoolRing) extend(n int) []xPoolJob {
	slots := poolimpl.Prefix(r.slots[r.tail:], n)
	r.tail = (r.tail + len(slots)) % len(r.slots)
	r.count += len(slots)
	return slots
}

// nextHasNoFuture reports whether there is a next job, and it has no future.
func (r *xPoolRing) nextHasNoFuture() bool { return r.count > 0 && r.slots[r.head].future == nil }
