package templates

import (
	"context"

	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// Execute submits task without a future. Once admitted, the task runs even if ctx ends.
func (p *XPool) Execute(ctx context.Context, task xPoolTask) error {
	return seam.Execute(ctx, p, task, seam.Policy())
}

// TryExecute is like Execute, and returns pools.ErrRejected if the pool is full.
func (p *XPool) TryExecute(ctx context.Context, task xPoolTask) error {
	return seam.Execute(ctx, p, task, poolimpl.Abort)
}

// ExecuteBatch is like calling Execute for each task, but cheaper. It stops at the
// first error, and n is the number of tasks before that.
func (p *XPool) ExecuteBatch(ctx context.Context, tasks []xPoolTask) (n int, err error) {
	return seam.ExecuteBatch(ctx, p, tasks)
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
	call := p.calls.Get()
	// [Context] The future cannot be recycled like call: it has the task's context, which the handler may keep.
	f := pick(opt.Context() || seam.KeepsFutures(), &XFuture{}, &call.Future)
	_, refusal := p.submitWithFuture(ctx, task, f, poolimpl.Awaited, seam.Policy())
	return p.calls.Await(ctx, &p.base.Lifecycle, call, &f.core, f, refusal)
}

// submitWithFuture submits a task that the end of ctx cancels, and returns f unless it is refused.
func (p *XPool) submitWithFuture(ctx context.Context, task xPoolTask, f *XFuture, origin poolimpl.Origin, policy poolimpl.Policy) (*XFuture, error) {
	f.pool = p
	f.core.SetOrigin(origin)
	return seam.Submit(ctx, p, task, f, policy)
}
