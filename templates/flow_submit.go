//poolgen:if Flow

package templates

import (
	"context"

	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// A flow pool hands each task to the runtime, which also keeps its future and a blocked submitter.

//poolgen:doc XPool.Execute
// [Context && FlowUnbatched] The handler gets the values of ctx.

var _ = plug(Options.Flow, &seam.Execute, func(ctx context.Context, p *XPool, task xPoolTask, policy poolimpl.Policy) error {
	return p.flow.Execute(ctx, task, policy)
})

var _ = plug(Options.Flow, &seam.ExecuteBatch, func(ctx context.Context, p *XPool, tasks []xPoolTask) (int, error) {
	return p.flow.ExecuteAll(ctx, tasks, seam.Policy())
})

var _ = plug(Options.Flow, &seam.Submit, func(ctx context.Context, p *XPool, task xPoolTask, f *XFuture, policy poolimpl.Policy) (*XFuture, error) {
	return poolimpl.FutureOrError(f, p.flow.Submit(ctx, task, &f.core, &f.submission, policy))
})

var _ = plug(Options.Flow, &seam.BlockedSubmitters, func(p *XPool) poolimpl.BlockedSubmitters { return &p.flow })

var _ = plug(Options.Flow, &seam.KeepsFutures, func() bool { return true })

var _ = plug(Options.Flow, &seam.Cancel, func(f *XFuture, _ func() bool) bool { return f.pool.flow.Cancel(&f.submission) })

var _ = plug(Options.Coalesce, &seam.Get, func(ctx context.Context, f *XFuture, _ func() (xPoolResult, error)) (xPoolResult, error) {
	return f.submission.Get(ctx, f)
})

var _ = plug(Options.Coalesce, &seam.Done, func(f *XFuture, _ func() <-chan struct{}) <-chan struct{} { return f.submission.Done() })

var _ = plug(Options.Flow, &seam.WaitIdle, func(ctx context.Context, p *XPool, _ func() error) error { return p.flow.WaitIdle(ctx) })
