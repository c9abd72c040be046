package templates

import (
	"context"

	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// Execute submits task and forgets it.
// [Context] The task gets the values of ctx, but goes on when ctx ends.
// [!Context] Once admitted, the task runs even if ctx ends.
func (p *XPool) Execute(ctx context.Context, task xPoolTask) error {
	return seam.Forget(ctx, p, task, seam.Policy(), func() error {
		return p.submit(ctx, &xPoolJob{task: task, ctx: ctx, key: seam.KeyOf(p, task)}, seam.Policy())
	})
}

// TryExecute is like Execute, and returns pools.ErrRejected if the pool is full.
func (p *XPool) TryExecute(ctx context.Context, task xPoolTask) error {
	return seam.Forget(ctx, p, task, poolimpl.Abort, func() error {
		return p.submit(ctx, &xPoolJob{task: task, ctx: ctx, key: seam.KeyOf(p, task)}, poolimpl.Abort)
	})
}

// ExecuteBatch is a cheaper loop of Execute. It stops at the first error, and n
// is the number of tasks before that.
func (p *XPool) ExecuteBatch(ctx context.Context, tasks []xPoolTask) (n int, err error) {
	return seam.ForgetAll(ctx, p, tasks, func() (int, error) {
		keys := seam.KeysOf(p, tasks)
		place := func(n, end int) (placed int) {
			job := &xPoolJob{task: tasks[n], ctx: ctx, key: seam.KeyAt(keys, n)}
			seam.StampArrival(p, job)
			if !empty(&seam.CheckJob) && seam.CheckJob(job) != nil || !p.placeLocked(job) {
				return 0
			}
			if empty(&seam.AppendBatch) {
				return 1
			} else {
				rest := tasks[n+1 : end]
				return 1 + seam.AppendBatch(p, job, rest)
			}
		}
		return p.base.ExecuteAll(ctx, len(tasks), place, func(n int) error {
			return p.submit(ctx, &xPoolJob{task: tasks[n], ctx: ctx, key: seam.KeyAt(keys, n)}, seam.Policy())
		})
	})
}

// Submit admits task as Execute does, and returns its future. Here ctx governs the
// [Context] task: its end prevents the start, or else ends the task's context.
// [!Context] task: if it ends first, the task never starts and gets that error.
func (p *XPool) Submit(ctx context.Context, task xPoolTask) (*XFuture, error) {
	return p.submitWithFuture(ctx, task, &XFuture{}, poolimpl.Submitted, seam.Policy())
}

// TrySubmit is like Submit, and returns pools.ErrRejected if the pool is full.
func (p *XPool) TrySubmit(ctx context.Context, task xPoolTask) (*XFuture, error) {
	return p.submitWithFuture(ctx, task, &XFuture{}, poolimpl.Submitted, poolimpl.Abort)
}

// Call submits task and waits for its outcome.
func (p *XPool) Call(ctx context.Context, task xPoolTask) (xPoolResult, error) {
	// [Context] The future cannot be borrowed too, since the handler may keep its context.
	call := p.calls.Get()
	f := pick(opt.Context() || seam.KeepsFutures(), &XFuture{}, &call.Future)
	_, refusal := p.submitWithFuture(ctx, task, f, poolimpl.Awaited, seam.Policy())
	return p.calls.Await(ctx, call, &f.core, f, refusal)
}

// submitWithFuture submits a task that ctx governs, and returns f as its future unless it is refused.
func (p *XPool) submitWithFuture(ctx context.Context, task xPoolTask, f *XFuture, origin poolimpl.Origin, policy poolimpl.Policy) (*XFuture, error) {
	f.pool = p
	f.core.Origin = origin
	return seam.Govern(ctx, p, task, f, policy, func() (*XFuture, error) {
		f.core.SetContext(ctx)
		if opt.Context() {
			f.ctx.Inherit(ctx, &p.base.Root)
		}
		return poolimpl.FutureOrError(f, p.submit(ctx, &xPoolJob{task: task, future: f, key: seam.KeyOf(p, task)}, policy))
	})
}
