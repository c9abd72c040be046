package templates

import (
	"context"
	"iter"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/poolimpl/bulkcall"
	"github.com/poolgen/poolgen/runtime/pools"
)

// InvokeAll runs every task despite failures, and waits for them all. It returns
// [Result] the results by index, and
// the failures as joined *pools.TaskErrors. Like the other bulk calls, it waits for room under any policy.
func (p *XPool) InvokeAll(ctx context.Context, tasks []xPoolTask) ([]xPoolResult, error) {
	return p.bulk().InvokeAll(ctx, tasks)
}

// InvokeAny returns
// [Result] the first success at once,
// [!Result] nil at the first success,
// and cancels the other tasks. If all fail, it returns their errors joined.
func (p *XPool) InvokeAny(ctx context.Context, tasks []xPoolTask) (xPoolResult, error) {
	return p.bulk().InvokeAny(ctx, tasks)
}

// Map yields each task's outcome in input order, with at most window outstanding (if
// ≤ 0, enough to keep the workers busy). If ctx ends or the pool shuts down, Map stops
// taking tasks. It still yields those that it has taken, and last a zero item with that
// error. Breaking out cancels the rest and waits for those running.
// It reads tasks on the caller's goroutine, so it yields nothing while it waits for one.
// [Stream] For tasks that are slow to come, see Stream.
//
//poolgen:if Result
func (p *XPool) Map(ctx context.Context, tasks iter.Seq[xPoolTask], window int) iter.Seq2[pools.Item[xPoolTask, xPoolResult], error] {
	return p.bulk().Map(ctx, tasks, window)
}

// MapUnordered is Map in the order in which tasks finish, so a slow one stalls nothing.
//
//poolgen:if Result
func (p *XPool) MapUnordered(ctx context.Context, tasks iter.Seq[xPoolTask], window int) iter.Seq2[pools.Item[xPoolTask, xPoolResult], error] {
	return p.bulk().MapUnordered(ctx, tasks, window)
}

// Stream is Map over a channel, until that is closed. While it waits for more input it
// still yields each outcome as soon as it can, and notices the end of ctx or a shutdown.
// If the loop breaks, tasks that it has received but not started count as dropped.
//
//poolgen:if Stream
func (p *XPool) Stream(ctx context.Context, tasks <-chan xPoolTask, window int) iter.Seq2[pools.Item[xPoolTask, xPoolResult], error] {
	return bulkcall.Stream(ctx, p.bulk(), tasks, window)
}

// Group returns a group of tasks in which the first failure cancels the rest.
func (p *XPool) Group(ctx context.Context) *pools.Group[xPoolTask] {
	return p.bulk().Group(ctx)
}

// bulk returns the part of the runtime that carries out the bulk calls.
func (p *XPool) bulk() bulkcall.Runner[xPoolTask, xPoolResult] {
	return bulkcall.NewRunner(&p.base, p.admitForBulk)
}

// admitForBulk submits a task of a bulk call.
func (p *XPool) admitForBulk(ctx context.Context, task xPoolTask, origin poolimpl.Origin, policy poolimpl.Policy) (*poolimpl.Future[xPoolResult], poolimpl.Canceler, error) {
	f := &XFuture{}
	_, err := p.submitWithFuture(ctx, task, f, origin, policy)
	return &f.core, f, err
}
