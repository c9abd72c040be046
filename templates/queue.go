//poolgen:if NotFlow

package templates

import (
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/spec"
)

// In every pool but a flow pool, tasks wait in an xPoolQueue.

// StartsAwaited holds if a task that another waits for can leave that queue out of turn. Keys do not allow it.
func (o Options) StartsAwaited() bool { return o.NotFlow() && o.Spec.Queue.Kind != spec.Keyed }

//poolgen:doc XPool.ready
// They use none of the queue's capacity.

//poolgen:doc XPool.Call
// If ctx ends, Call withdraws a queued task and returns that error, but waits for a running one.

//poolgen:doc XFuture.Cancel
// A queued task gives up its slot and settles with context.Canceled.

//poolgen:doc XPool.ShutdownNow
// It returns the queued tasks in the order in which they would have run; their futures get pools.ErrShutdown.

// enqueueLocked queues job. Its task moves into its future, if any, where Cancel can reach it.
func (p *XPool) enqueueLocked(job *xPoolJob) {
	if f := job.future; f != nil {
		job.task, f.queuedTask = f.queuedTask, job.task // This leaves the job's copy zero.
		f.core.MarkQueued()
		seam.Enqueued(job)
	}
	p.queue.push(job)
	p.base.Queued++
}

// markDequeuedLocked undoes enqueueLocked, for a job that has been popped and is not a tombstone.
func (p *XPool) markDequeuedLocked(job *xPoolJob) {
	if f := job.future; f != nil {
		job.task, f.queuedTask = f.queuedTask, job.task
		f.core.MarkActive()
	}
	p.base.Queued--
}

// startAwaitedLocked starts a queued task out of turn, in the place of a task that waits for it.
func (p *XPool) startAwaitedLocked(future poolimpl.Canceler) (started bool) {
	job := &xPoolJob{future: future.(*XFuture)}
	if seam.MustWait(p, job) {
		return false
	}
	seam.Restore(job)
	p.markDequeuedLocked(job)
	seam.AssignStandIn(p, job)
	return true
}

// handBackLocked empties the queue for ShutdownNow.
func (p *XPool) handBackLocked(take func(poolimpl.Job[xPoolTask])) {
	seam.ReleaseAll(p)
	job := &xPoolJob{}
	for p.dispatchLocked(job) {
		seam.HandBack(job)
		take(job.forRuntime())
		poolimpl.YieldDuringStop(&p.base.Lifecycle, &p.queue)
	}
}
