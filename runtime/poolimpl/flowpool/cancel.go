package flowpool

import "github.com/poolgen/poolgen/runtime/poolimpl"

// canceller says where a cancellation comes from.
type canceller uint8

const (
	byCall      canceller = iota // the user has called the future's Cancel
	bySubmitter                  // Submit has found that its context has ended
	byWatch                      // context.AfterFunc has found that, on a goroutine of its own
)

// Cancel cancels a ticket, and reports whether its task was waiting. Only the last of a task's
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
	it := &t.Value
	waiting := t.Waiting()
	switch {
	case it.pinned || ticket.prev != nil || ticket.next != nil:
		f.leaveAndUnlock(ticket)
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
		f.leaveLastAndUnlock(ticket)
		return false
	}
	if by == byCall {
		ticket.future.MarkCancelled()
	}
	ctx := it.run.giveUp(it)
	b.Unlock()
	// A run that inherits the end of its submitter's context ends by itself, with the right error and cause.
	if ctx != nil && (!ctx.InheritsEnd() || !ticket.isAbandoned()) {
		ctx.End()
	}
	return false
}

// leaveAndUnlock releases the lock, and fails the future of a ticket whose task goes on for others.
func (f *Dispatcher[T, K, R]) leaveAndUnlock(ticket *Submission[T, K, R]) {
	failure := f.detachAndUnlock(ticket)
	defer f.base.ReleaseHold()
	ticket.fail(poolimpl.WithLastFailure(failure, ticket.future.CancelError()))
}

// leaveLastAndUnlock releases the lock, and fails the future of a task's only ticket. The task
// will not run, so it may count as lost.
func (f *Dispatcher[T, K, R]) leaveLastAndUnlock(ticket *Submission[T, K, R]) {
	failure := f.detachAndUnlock(ticket)
	defer f.base.ReleaseHold()
	err := poolimpl.WithLastFailure(failure, ticket.future.CancelError())
	lost := f.base.DecideDrop(err, ticket.audience())
	ticket.fail(poolimpl.WithLoss(err, lost))
}

// detachAndUnlock takes a ticket off its task, releases the lock, and returns the task's latest
// failure. It keeps the pool from terminating until the caller calls ReleaseHold.
func (f *Dispatcher[T, K, R]) detachAndUnlock(ticket *Submission[T, K, R]) error {
	b := f.base
	t := ticket.task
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
	return failure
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
