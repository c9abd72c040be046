package flowpool

import "github.com/poolgen/poolgen/runtime/poolimpl"

// canceller is who gives up a ticket.
type canceller uint8

const (
	byCall      canceller = iota // of the future's Cancel
	bySubmitter                  // which has found that its context has ended
	byWatch                      // on that context, which runs on a goroutine that is nobody's
)

// Cancel gives up a ticket, and reports whether its task was waiting. Only the last of a task's
// submitters to give up acts on the task.
func (f *Dispatcher[T, K, R]) Cancel(ticket *Submission[T, K, R]) bool {
	return f.cancel(ticket, byCall)
}

func (f *Dispatcher[T, K, R]) cancel(ticket *Submission[T, K, R], by canceller) bool {
	b := f.base
	b.Lock()
	ticket.relist()
	kept := !ticket.hasLeftQueue() && b.KeepsForHandBack(&ticket.future.Promise)
	t := ticket.task // only now, since KeepsForHandBack may have let go of the lock
	if t == nil || kept {
		b.Unlock()
		return false
	}
	it, waiting := &t.Value, t.Waiting()
	switch {
	case it.pinned || ticket.prev != nil || ticket.next != nil:
		f.leaveAndUnlock(ticket, false)
		return waiting
	case waiting:
		f.withdrawAndUnlock(ticket, by)
		return true
	case t.Periodic:
		defer b.Unlock()
		ends := ticket.series.Cancel(&b.Lifecycle)
		it.givenUp = it.givenUp || ends
		return ends
	case !it.run.claimed && ticket.future.Origin.IsInternal():
		// The worker may be in workers.start, which a call does not wait for. It will skip the task.
		it.run.giveUp(it)
		f.leaveAndUnlock(ticket, true)
		return false
	}
	if by == byCall {
		ticket.future.MarkCancelled()
	}
	ctx := it.run.giveUp(it)
	b.Unlock()
	// One whose governing context has ended follows by itself, with the right error and cause.
	if ctx != nil && (!ctx.InheritsEnd() || !ticket.isAbandoned()) {
		ctx.End()
	}
	return false
}

// leaveAndUnlock releases the lock, and settles the future of a ticket that leaves its task behind.
// last says that the task has no other submitter.
func (f *Dispatcher[T, K, R]) leaveAndUnlock(ticket *Submission[T, K, R], last bool) {
	b, t := f.base, ticket.task
	failure := t.Value.failure
	ticket.leave()
	if ticket.wanted != nil {
		t.Value.merger.wanted.remove(ticket.wanted, ticket.due.OnWall)
		f.advance()
		f.postpone(t)
		b.Balance()
	}
	b.AddHold()
	b.WakeAndUnlock()
	defer b.ReleaseHold()
	err := poolimpl.WithLastFailure(failure, ticket.future.CancelError())
	if last {
		err = poolimpl.WithLoss(err, b.DecideDrop(err, ticket.audience(false)))
	}
	ticket.fail(err)
}

// withdrawAndUnlock releases the lock, and drops the waiting task of its only ticket.
func (f *Dispatcher[T, K, R]) withdrawAndUnlock(ticket *Submission[T, K, R], by canceller) {
	b := f.base
	f.queue.Remove(ticket.task)
	dropped := f.discard(ticket.task)
	// The user cannot cancel a future that stays inside a call, which does so when its context ends.
	dropped.intended = by == byCall && !ticket.future.Origin.IsInternal()
	b.AddHold()
	b.Balance()
	b.WakeAndUnlock()
	dropped.drop(b, by == byWatch)
}
