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
	// stash has the task while it is queued, so that Cancel can take it back without
	// finding its place in the queue. The pool's lock guards it.
	stash  xPoolTask
	series *poolimpl.Series // of a periodic task, until that ends
	pool   *XPool
}

// Get waits for the outcome. If ctx ends first, Get returns that error and leaves
// the task alone.
//
//poolgen:if optResult
func (f *XFuture) Get(ctx context.Context) (xPoolResult, error) { return f.core.Get(ctx) }

// Get_void waits for the outcome. If ctx ends first, Get returns that error and leaves
// the task alone.
//
//poolgen:if !optResult
func (f *XFuture) Get_void(ctx context.Context) error {
	_, err := f.core.Get(ctx)
	return err
}

// Done returns a channel that is closed once the future has settled.
func (f *XFuture) Done() <-chan struct{} { return f.core.Done() }

// Cancel_synchronous returns false, since this pool admits a task only to a worker
// [optContext] and so cannot prevent its start. It cancels the task's context.
// [!optContext] and so cannot prevent its start.
//
//poolgen:if !optQueue
func (f *XFuture) Cancel_synchronous() bool {
	if optContext {
		f.ctx.End()
	}
	return false
}

// Cancel reports whether it prevented the task from starting.
// A queued task gives up its slot and settles with context.Canceled.
// [optContext] A task that has a worker has its context cancelled, and runs on.
// [optScheduled] For a periodic task, Cancel reports whether it ended the task, and the
// [optScheduled] future settles once any run that has a worker has returned.
//
//poolgen:if optQueue
func (f *XFuture) Cancel() bool {
	p := f.pool
	scheduled := f.core.Scheduled // read early, so that both ends of f miss the cache at once
	p.mu.Lock()
	if optScheduled && f.core.Phase == poolimpl.Active && f.series != nil {
		defer p.mu.Unlock()
		ends := !f.series.Cancelled && p.repeats()
		f.series.Cancelled = f.series.Cancelled || ends
		if optContext {
			f.series.Context.End()
		}
		return ends
	}
	if phase := f.core.Phase; phase != poolimpl.Queued {
		p.mu.Unlock()
		if optContext && phase == poolimpl.Active {
			f.ctx.End()
		}
		return false
	}
	// The job stays in the queue as an empty shell. Sweeping once those are in the
	// majority costs a constant per task.
	job := xPoolJob{task: f.stash, future: f}
	var none xPoolTask
	f.stash = none
	if optContext {
		f.ctx = poolimpl.Context{}
	}
	if optScheduled {
		f.endSeriesLocked()
	}
	f.core.Phase = poolimpl.Withdrawn
	p.queued--
	if p.queue.len() > 2*p.queued {
		p.queue.sweep()
	}
	p.stats.Dropped++
	if optScheduled && !optDrop && scheduled {
		// No context governs it, so settling it runs none of the user's code.
		f.core.Fail(context.Canceled)
		if p.queued == 0 || p.blocked.Len() > 0 {
			p.balanceLocked()
		}
		p.unlock()
		return true
	}
	p.holds++
	p.balanceLocked()
	p.unlock()
	if optDrop {
		p.drop(&job, f.core.CancelError())
	} else {
		f.core.Fail(f.core.CancelError())
		p.release()
	}
	return true
}

// withdrawn reports whether job is the shell of a cancelled task.
func (job *xPoolJob) withdrawn() bool {
	return job.future != nil && job.future.core.Phase == poolimpl.Withdrawn
}

// drop disposes of a job that will never run, and releases the hold taken for it.
func (p *XPool) drop(job *xPoolJob, err error) {
	if optDrop {
		defer p.release()
		if job.future != nil {
			defer job.future.core.Fail(err)
		}
		if !optCrash {
			defer p.report.Recover("hooks.drop")
		}
		p.onDrop(job.task, err)
	} else {
		if job.future != nil {
			job.future.core.Fail(err)
		}
		p.release()
	}
}
