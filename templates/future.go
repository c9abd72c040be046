package templates

import (
	"context"

	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// XFuture is the outcome of a task. It settles once the task has stopped or will
// never start. Any number of goroutines may use it.
type XFuture struct {
	core poolimpl.Future[xPoolResult]
	ctx  poolimpl.Context
	// queuedTask has the task while it is queued, so that Cancel can take it back without
	// finding its place in the queue. The pool's lock guards it.
	queuedTask xPoolTask
	futureParts
	pool *XPool
}

// Get waits for the outcome. If ctx ends first, Get returns that error and leaves
// the task alone.
func (f *XFuture) Get(ctx context.Context) (xPoolResult, error) {
	return seam.Get(ctx, f, func() (xPoolResult, error) { return f.core.Get(ctx, &f.pool.base.Lifecycle, f) })
}

// Done returns a channel that is closed once the future has settled.
func (f *XFuture) Done() <-chan struct{} {
	return seam.Done(f, func() <-chan struct{} { return f.core.Done() })
}

// Cancel reports whether it prevented the task from starting.
// [Context] A task that has a worker has its context cancelled, and runs on.
func (f *XFuture) Cancel() bool {
	return seam.Cancel(f, func() bool {
		return f.pool.base.Cancel(&f.core, &f.queuedTask, pick(opt.Context(), &f.ctx, nil))
	})
}

// isTombstone reports whether job only marks the place of a task that was cancelled or started early.
func (job *xPoolJob) isTombstone() bool {
	return job.future != nil && job.future.core.Phase != poolimpl.Queued
}

// forRuntime returns what the runtime needs of a job that has failed or will not run.
func (job *xPoolJob) forRuntime() poolimpl.Job[xPoolTask] {
	if job.future == nil {
		return poolimpl.Job[xPoolTask]{Task: job.task}
	}
	return poolimpl.Job[xPoolTask]{Task: job.task, Future: &job.future.core}
}
