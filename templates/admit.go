package templates

import (
	"context"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// submit admits job, or applies policy if the pool is full. While a submitter is
// blocked the pool counts as full, so that nobody overtakes it.
func (p *XPool) submit(ctx context.Context, job *xPoolJob, policy poolimpl.Policy) error {
	err := ctx.Err()
	if !empty(&seam.CheckJob) && err == nil {
		err = seam.CheckJob(job)
	}
	seam.StampArrival(p, job)
	if !p.base.TryLock() { // Lock, inlined
		p.base.LockContended()
	}
	switch {
	case err != nil:
	case p.ctl.runState() != pools.Running:
		err = pools.ErrShutdown
	case seam.MustQueue(p, job):
		// This is what placeLocked would do, without the calls.
		seam.Append(p, job)
		p.base.Unlock()
		return nil
	case (p.blocked.Len() == 0 || seam.MayOvertakeBlocked(p, job)) && p.placeLocked(job):
		seam.Unlock(p)
		return nil
	case policy == poolimpl.Block:
		if err = p.blocked.WaitAndUnlock(ctx, &p.base.Mutex, job); err == nil {
			return nil
		}
		p.base.Lock()
		p.balanceLocked() // for the next in line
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

// dispatchLocked moves the task that starts next into job, if there is one.
func (p *XPool) dispatchLocked(job *xPoolJob) bool {
	return seam.Dispatch(p, job)
}

// balanceLocked restores the pool's invariants after a change: it gives the free workers
// tasks, admits whom there is room for, and wakes those who wait for the pool.
func (p *XPool) balanceLocked() {
	seam.AssignWork(p)
	seam.AdmitBlocked(p, func() {
		if empty(&seam.StampArrival) {
			for p.blocked.Len() > 0 && p.placeLocked(p.blocked.First()) {
				p.blocked.Answer(nil)
			}
		} else {
			for ; p.blocked.Len() > 0; p.blocked.Answer(nil) {
				job := p.blocked.First()
				seam.StampArrival(p, job)
				if !p.placeLocked(job) {
					break
				}
			}
		}
	})
	p.base.CheckIdleAndTerminate()
}
