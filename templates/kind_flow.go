//poolgen:if Flow

package templates

import (
	"cmp"
	"context"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/poolimpl/flowpool"
	"github.com/poolgen/poolgen/spec"
)

// A flow pool leaves its waiting tasks to the runtime's flow queue, which alone decides what starts next.

// Flow holds for a pool with a flow key, or that is both scheduled and keyed.
func (o Options) Flow() bool { return o.Spec.IsFlow() }

// FlowKeyed holds if its queue is keyed, and FlowPriority if that goes by priority.
func (o Options) FlowKeyed() bool    { return o.Flow() && o.Spec.Queue.Kind == spec.Keyed }
func (o Options) FlowPriority() bool { return o.Flow() && o.Spec.Queue.Kind == spec.Priority }

// Coalesce holds if the spec has that key.
func (o Options) Coalesce() bool { return o.Spec.Flow.Coalesce != "" }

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

var _ = plug(Options.Flow, &seam.BlockedSubmitters, func(p *XPool) poolimpl.BlockedSubmitters { return &p.flow })

var _ = plugAt(noticeLayer, Options.Flow, &seam.Init, func(p *XPool) { p.flow.Init(&p.base, &p.clock, p.flowConfig()) })

var _ = plug(Options.FlowKeyed, &seam.Init, func(p *XPool) { flowpool.ByKey(&p.flow, p.keyOf) })

var _ = plug(Options.FlowPriority, &seam.Init, func(p *XPool) {
	if opt.Compared() {
		flowpool.ByComparison(&p.flow, p.keyOf)
	} else {
		p.flow.ByPriority(p.keyOf, cmp.Compare)
	}
})

var _ = plug(Options.Flow, &seam.Forget, func(ctx context.Context, p *XPool, task xPoolTask, policy poolimpl.Policy, _ func() error) error {
	return p.flow.Execute(ctx, task, policy)
})

var _ = plug(Options.Flow, &seam.ForgetAll, func(ctx context.Context, p *XPool, tasks []xPoolTask, _ func() (int, error)) (int, error) {
	return p.flow.ExecuteAll(ctx, tasks, seam.Policy())
})

var _ = plug(Options.Flow, &seam.Govern, func(ctx context.Context, p *XPool, task xPoolTask, f *XFuture, policy poolimpl.Policy, _ func() (*XFuture, error)) (*XFuture, error) {
	return poolimpl.FutureOrError(f, p.flow.Submit(ctx, task, &f.core, &f.submission, policy))
})

var _ = plug(Options.Flow, &seam.KeepsFutures, func() bool { return true })

var _ = plug(Options.Flow, &seam.Cancel, func(f *XFuture, _ func() bool) bool { return f.pool.flow.Cancel(&f.submission) })

var _ = plug(Options.Coalesce, &seam.Get, func(ctx context.Context, f *XFuture, _ func() (xPoolResult, error)) (xPoolResult, error) {
	return f.submission.Get(ctx)
})

var _ = plug(Options.Coalesce, &seam.Done, func(f *XFuture, _ func() <-chan struct{}) <-chan struct{} { return f.submission.Done() })

var _ = plug(Options.Flow, &seam.WaitIdle, func(ctx context.Context, p *XPool, _ func() error) error { return p.flow.WaitIdle(ctx) })

var _ = plug(Options.Flow, &seam.Dispatch, func(p *XPool, job *xPoolJob) bool {
	job.run = p.flow.Take()
	if !opt.Batch() {
		if job.run != nil {
			job.task = job.run.Task()
		}
	}
	return job.run != nil
})

var _ = plug(Options.Flow, &seam.Idle, func(p *XPool, w *xPoolWorker) bool {
	return p.base.Unpark(&w.life, <-p.base.Park(&w.life))
})

var _ = plug(Options.Flow, &seam.AssignWork, func(p *XPool) {
	p.base.DismissSurplus()
	var next xPoolJob
	// A free worker goes to the queued tasks first, and then to a blocked submitter's.
	for again := true; again; again = p.flow.AdmitOrArmTimer() {
		for p.dispatchLocked(&next) {
			p.assignLocked(&next)
		}
	}
})

var _ = plug(Options.Flow, &seam.AdmitBlocked, func(p *XPool, _ func()) {})

var _ = plug(Options.Flow, &seam.MayTakeNext, func(p *XPool) bool { return p.ctl.workers() <= p.base.Max })

var _ = plug(Options.Flow, &seam.NeedsBalance, func(p *XPool) bool { return p.flow.NeedsBalance() })

var _ = plug(Options.Flow, &seam.Turn, func(p *XPool, w *xPoolWorker, _ func()) {
	w.skipped = !w.run.Begin(&w.life)
	if !w.skipped {
		p.run(w)
		if opt.Retry() {
			w.run.MarkReturned()
		}
	}
})

var _ = plug(Options.Flow, &seam.Bind, func(w *xPoolWorker) { w.ctx = w.run.Context() })

var _ = plugAt(contextLayer, Options.Flow, &seam.Attempt, func(p *XPool, w *xPoolWorker, run func()) {
	if opt.Context() && !opt.Batch() {
		defer w.run.EndContext()
	}
	run()
})

var _ = plug(Options.Flow, &seam.Panicked, func(w *xPoolWorker) { w.run.MarkPanicked() })

var _ = plugAt(handlerLayer, Options.Flow, &seam.Conclude, func(p *XPool, w *xPoolWorker, _ func()) {
	if opt.Result() {
		w.run.Record(w.result, w.err)
	} else {
		w.run.RecordError(w.err)
	}
})

var _ = plug(Options.Flow, &seam.Return, func(p *XPool, w *xPoolWorker, _ func()) { p.flow.FinishAndLock(w.run) })

var _ = plug(Options.Flow, &seam.Account, func(p *XPool, w *xPoolWorker, _ func()) {})
