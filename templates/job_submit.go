//poolgen:if NotFlow

package templates

import (
	"context"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Every pool but a flow pool admits its tasks itself, as jobs, and keeps its blocked submitters.

//poolgen:doc XPool.Execute
// [Context] The handler gets the values of ctx.

// NotFlow holds for such a pool.
func (o Options) NotFlow() bool { return !o.Flow() }

var _ = plug(Options.NotFlow, &seam.BlockedSubmitters, func(p *XPool) poolimpl.BlockedSubmitters { return &p.blocked })

var _ = plug(Options.NotFlow, &seam.Execute, func(ctx context.Context, p *XPool, task xPoolTask, policy poolimpl.Policy) error {
	return p.submit(ctx, &xPoolJob{task: task, ctx: ctx, key: seam.KeyOf(p, task)}, policy)
})

var _ = plug(Options.NotFlow, &seam.ExecuteBatch, func(ctx context.Context, p *XPool, tasks []xPoolTask) (int, error) {
	keys := seam.KeysOf(p, tasks)
	// placeFrom runs under the lock. It may admit any prefix of tasks[i:end], and returns its length.
	placeFrom := func(i, end int) int {
		job := &xPoolJob{task: tasks[i], ctx: ctx, key: seam.KeyAt(keys, i)}
		seam.StampArrival(p, job)
		if !empty(&seam.CheckJob) && seam.CheckJob(job) != nil {
			return 0
		}
		if !p.placeLocked(job) {
			return 0
		}
		if empty(&seam.AppendBatch) {
			return 1
		} else {
			rest := tasks[i+1 : end]
			return 1 + seam.AppendBatch(p, job, rest)
		}
	}
	// submitOne takes a task that could not be placed, and applies the policy to it.
	submitOne := func(i int) error {
		return p.submit(ctx, &xPoolJob{task: tasks[i], ctx: ctx, key: seam.KeyAt(keys, i)}, seam.Policy())
	}
	return p.base.ExecuteAll(ctx, len(tasks), placeFrom, submitOne)
})

var _ = plug(Options.NotFlow, &seam.Submit, func(ctx context.Context, p *XPool, task xPoolTask, f *XFuture, policy poolimpl.Policy) (*XFuture, error) {
	f.core.SetContext(ctx)
	if opt.Context() {
		f.ctx.Inherit(ctx, &p.base.Root)
	}
	job := &xPoolJob{task: task, future: f, key: seam.KeyOf(p, task)}
	return poolimpl.FutureOrError(f, p.submit(ctx, job, policy))
})

// submit admits job, or applies policy if the pool is full. While a submitter is
// blocked the pool counts as full, so that nobody overtakes it.
func (p *XPool) submit(ctx context.Context, job *xPoolJob, policy poolimpl.Policy) error {
	err := ctx.Err()
	if !empty(&seam.CheckJob) && err == nil {
		err = seam.CheckJob(job)
	}
	seam.StampArrival(p, job)
	if !p.base.TryLock() { // This is Lock, written out to save a call.
		p.base.LockContended()
	}
	if err == nil && p.ctl.runState() != pools.Running {
		err = p.base.AdmitAfterShutdown(ctx, policy)
	}
	switch {
	case err != nil: // The task is refused already, and only has to be counted.
	case seam.IsDelayed(job) && p.ctl.runState() != pools.Running:
		err = pools.ErrShutdown
	case seam.MustQueue(p, job):
		// The workers are busy and the queue has room. This is what placeLocked would
		// do then, without the calls.
		seam.Append(p, job)
		p.base.Unlock()
		return nil
	case (p.blocked.Len() == 0 || seam.MayOvertakeBlocked(p, job)) && p.placeLocked(job):
		seam.Unlock(p)
		return nil
	case policy == poolimpl.Block:
		err = p.blocked.WaitAndUnlock(ctx, job)
		if poolimpl.MayExceed(err) {
			return p.submit(ctx, job, poolimpl.Exceed)
		}
		return err
	case policy == poolimpl.Exceed: // The task comes from one of the pool's own, which must not wait for room.
		seam.BeforeExceeding(p, job)
		p.enqueueLocked(job)
		p.balanceLocked()
		seam.Unlock(p)
		return nil
	case !empty(&seam.HandleOverflow) && policy == poolimpl.Divert:
		return seam.HandleOverflow(ctx, p, job)
	default:
		err = pools.ErrRejected
	}
	p.base.Rejected++
	seam.Unlock(p)
	return err
}

// placeLocked admits job, and reports whether there was room for it.
func (p *XPool) placeLocked(job *xPoolJob) bool {
	return seam.Place(p, job)
}

var _ = plug(Options.NotFlow, &seam.AdmitBlocked, func(p *XPool) {
	p.blocked.AdmitInOrder(func(job *xPoolJob) bool {
		seam.StampArrival(p, job)
		return p.placeLocked(job)
	})
})
