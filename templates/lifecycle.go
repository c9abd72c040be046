package templates

import "context"

// WaitIdle waits until no task is running or ready to run, or ctx ends. The pool stays open.
func (p *XPool) WaitIdle(ctx context.Context) error {
	return seam.WaitIdle(ctx, p, func() error { return p.base.WaitIdle(ctx) })
}

// Shutdown refuses all new tasks, lets the accepted ones finish, and waits for
// termination. If ctx ends first, Shutdown returns that error and the tasks go on.
func (p *XPool) Shutdown(ctx context.Context) error { return p.base.Shutdown(ctx) }

// ShutdownNow refuses new tasks, and does not wait for those that have a worker.
// [Context] It cancels their contexts with the cause pools.ErrShutdown.
func (p *XPool) ShutdownNow() []xPoolTask { return p.base.ShutdownNow() }

// Drain waits until the pool is idle or ctx ends. Then it stops the pool as ShutdownNow
// does, and waits for termination. It returns the unfinished tasks: first those that the
// stop interrupted, which are not reported as failures, and then those that were queued.
// The error is that of ctx, if ctx ended before the pool was idle.
func (p *XPool) Drain(ctx context.Context) ([]xPoolTask, error) { return p.base.Drain(p.WaitIdle(ctx)) }

// AwaitTermination waits until the pool has been shut down and all its work has
// ended, or ctx ends.
func (p *XPool) AwaitTermination(ctx context.Context) error { return p.base.AwaitTermination(ctx) }

// Close is Shutdown with no deadline, but still accepts what the pool's own tasks submit. It returns
// a *pools.IncompleteError if tasks have failed or been dropped, and none of your code has been told.
func (p *XPool) Close() error { return p.base.Close() }
