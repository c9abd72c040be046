//poolgen:if Flow

package templates

import (
	"cmp"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/poolimpl/flowpool"
	"github.com/poolgen/poolgen/spec"
)

// A flow pool leaves its waiting tasks to the runtime's flow queue, which alone decides what starts next.
// Its ways to submit are in flow_submit.go, and its workers' loop is in flow_worker.go.
//
// The seams call the runtime's Dispatcher, and only the loop and the call of the handler are generated.
// Place is not used, and Dispatch takes a run, which is one task or a batch. AssignWork gives runs to the free
// workers, and then admits a blocked submitter or sets the timer, until nothing changes. Next calls
// FinishAndLock, which stands in for Finished and Settle.

// Flow holds for a pool with a flow key, or that is both scheduled and keyed.
func (o Options) Flow() bool { return o.Spec.IsFlow() }

// FlowKeyed holds if its queue is keyed, and FlowPriority if that goes by priority.
func (o Options) FlowKeyed() bool    { return o.Flow() && o.Spec.Queue.Kind == spec.Keyed }
func (o Options) FlowPriority() bool { return o.Flow() && o.Spec.Queue.Kind == spec.Priority }

// FlowStartsAwaited holds if a task that another waits for can start out of turn.
func (o Options) FlowStartsAwaited() bool { return o.Flow() && !o.FlowKeyed() && !o.Batch() }

// Coalesce holds if the spec has that key.
func (o Options) Coalesce() bool { return o.Spec.Coalesces() }

type flowPool struct {
	// flow has the tasks that wait and the submitters that are blocked, and decides what
	// starts next.
	flow flowpool.Dispatcher[xPoolTask, xPoolKey, xPoolResult]
}

type flowJob struct {
	run *flowpool.Run[xPoolTask, xPoolKey, xPoolResult]
}

type flowFuture struct {
	submission flowpool.Submission[xPoolTask, xPoolKey, xPoolResult]
}

//poolgen:doc XPool.Submit
// A task that is waiting when ctx ends is withdrawn at once.

//poolgen:doc XPool.Call
// If ctx ends, Call withdraws a queued task and returns that error, but waits for a running one.

//poolgen:doc XFuture.Cancel
// A queued task gives up its slot and settles with context.Canceled.
// [Coalesce] If others have merged with it, they keep the task, and only this future settles.

//poolgen:doc XPool.ShutdownNow
// [FlowKeyed] It returns the queued tasks, those of each key in order;
// [!FlowKeyed] It returns the queued tasks;
// their futures get pools.ErrShutdown.

var _ = plugAt(noticeLayer, Options.Flow, &seam.Init, func(p *XPool) { p.flow.Init(&p.base, &p.clock, p.flowConfig()) })

var _ = plug(Options.FlowKeyed, &seam.Init, func(p *XPool) { flowpool.ByKey(&p.flow, p.keyOf) })

var _ = plug(Options.FlowPriority, &seam.Init, func(p *XPool) {
	if opt.Compared() {
		flowpool.ByComparison(&p.flow, p.keyOf)
	} else {
		p.flow.ByPriority(p.keyOf, cmp.Compare)
	}
})

var _ = plug(Options.Flow, &seam.Dispatch, func(p *XPool, job *xPoolJob) bool {
	job.run = p.flow.Take()
	if !opt.Batch() && job.run != nil {
		job.task = job.run.Task()
	}
	return job.run != nil
})

var _ = plug(Options.Flow, &seam.AssignWork, func(p *XPool) {
	p.base.DismissSurplus()
	var next xPoolJob
	// A free worker goes to the queued tasks first, and then to a blocked submitter's.
	for {
		for p.dispatchLocked(&next) {
			p.assignLocked(&next)
		}
		if !p.flow.AdmitOrArmTimer() {
			break
		}
	}
})

// submissionOf returns the runtime's part of one of this pool's futures.
func (*XPool) submissionOf(future poolimpl.Canceler) *flowpool.Submission[xPoolTask, xPoolKey, xPoolResult] {
	return &future.(*XFuture).submission
}

// assignRunLocked gives a worker the run of a task that another waits for.
func (p *XPool) assignRunLocked(run *flowpool.Run[xPoolTask, xPoolKey, xPoolResult]) {
	job := &xPoolJob{task: run.Task()}
	job.run = run
	p.assignLocked(job)
}
