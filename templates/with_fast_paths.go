//poolgen:if FastPaths

package templates

import (
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// An executor with a queue has fast paths for tasks without futures. They do what its Place
// and Dispatch would.

// FastPaths holds for such an executor.
func (o Options) FastPaths() bool { return o.Executor() && !o.Synchronous() }

// Fifo holds if its queue is an array or linked.
func (o Options) Fifo() bool { return o.Executor() && (o.Array() || o.Linked()) }

var _ = plug(Options.Fifo, &seam.MustQueue, func(p *XPool, job *xPoolJob) bool {
	return job.future == nil && p.hasRoomLocked() && p.saturatedLocked()
})

// hasRoomLocked reports whether the queue has a free slot that no blocked submitter waits for.
func (p *XPool) hasRoomLocked() bool {
	return p.blocked.Len() == 0 && p.queue.len() < p.base.Capacity
}

// saturatedLocked reports whether the pool would queue a new task, given room, rather than start it.
func (p *XPool) saturatedLocked() bool {
	if opt.Eager() {
		return p.base.PlacesInUse() >= p.base.Max
	} else {
		return p.base.Active == p.ctl.workers() && p.base.PlacesInUse() >= p.base.Core && p.base.Active > 0
	}
}

var _ = plug(Options.Fifo, &seam.Append, func(p *XPool, job *xPoolJob) {
	*p.queue.add() = *job
	p.base.Queued++
})

var _ = plug(Options.Fifo, &seam.AppendBatch, func(p *XPool, job *xPoolJob, rest []xPoolTask) int {
	return p.extendLocked(job, rest)
})

// extendLocked queues some of the tasks that follow job in a batch, and returns how many.
func (p *XPool) extendLocked(job *xPoolJob, rest []xPoolTask) int {
	if p.base.Queued == 0 {
		return 0 // job went straight to a worker, so the next task may too.
	}
	rest = poolimpl.Prefix(rest, p.base.Capacity-p.queue.len())
	slots := p.queue.extend(len(rest))
	for i := range slots {
		slots[i] = *job
		slots[i].task = rest[i]
	}
	p.base.Queued += len(slots)
	return len(slots)
}

var _ = plug(Options.FastPaths, &seam.RunMore, func(p *XPool, w *xPoolWorker) {
	// While tasks have no future and succeed, this loop runs one after another, which halves
	// their cost. It only counts a task and takes the next; anything more is left to next.
	if emptyBut(&seam.Attempt, measureLayer, contextLayer, startLayer, checkLayer) && emptyBut(&seam.Conclude, startLayer) &&
		emptyBut(&seam.Started, startLayer) && emptyBut(&seam.Finished, measureLayer) {
		for w.err == nil && w.future == nil && !seam.IsCaller(w) {
			seam.BetweenTasks(p, w)
			if !p.base.TryLock() {
				p.base.LockContended()
			}
			if !p.queue.nextHasNoFuture() || p.blocked.Len() > 0 || p.base.PlacesInUse() > p.base.Max || seam.WouldOvertake(p) {
				p.base.Unlock()
				return
			}
			seam.Finished(p, w)
			p.queue.pop(&w.xPoolJob)
			p.base.Queued--
			p.base.Completed++
			p.base.Unlock()
			if opt.Context() {
				w.ctx = p.base.Root.Bind(w.ctx)
			}
			p.base.RefreshProfileLabel(&w.impl)
			var none xPoolResult
			w.result = none
			w.err = pools.ErrGoexit
			p.handle(w)
		}
	}
})
