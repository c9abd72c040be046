package flowpool

import "github.com/poolgen/poolgen/runtime/poolimpl"

// canceller says where a cancellation comes from.
type canceller uint8

const (
	byCall      canceller = iota // the user has called the future's Cancel
	bySubmitter                  // Submit has found that its context has ended
	byWatch                      // context.AfterFunc has found that, on a goroutine of its own
)

// Cancel cancels a submission, and reports whether its task was waiting. Only the last of a task's
// submitters to give up acts on the task.
func (f *Dispatcher[T, K, R]) Cancel(submission *Submission[T, K, R]) bool {
	return f.cancel(submission, byCall)
}

func (f *Dispatcher[T, K, R]) cancel(submission *Submission[T, K, R], by canceller) bool {
	b := f.base
	b.Lock()
	submission.takeFromProxy()
	kept := !submission.hasLeftQueue() && b.KeepsForHandBack(&submission.future.Promise)
	t := submission.task // only now, since KeepsForHandBack may have let go of the lock
	if t == nil || kept {
		b.Unlock()
		return false
	}
	it := &t.Value
	waiting := t.Waiting()
	switch {
	case submission.sharesTask():
		f.leaveAndUnlock(submission)
		return waiting
	case waiting:
		f.withdrawAndUnlock(submission, by)
		return true
	case t.Periodic:
		defer b.Unlock()
		ends := submission.series.Cancel(&b.Lifecycle)
		it.givenUp = it.givenUp || ends
		return ends
	case !it.run.claimed && submission.future.Origin.IsInternal():
		// The worker may be in workers.start, which a call does not wait for. It will skip the task.
		it.run.giveUp(t)
		f.leaveLastAndUnlock(submission)
		return false
	case f.spec.CoalesceRunning && submission.future.IsDeadlocked():
		// The handler has submitted its own task, which joined its run. It would wait for itself.
		it.run.giveUp(t)
		f.leaveLastAndUnlock(submission)
		return false
	}
	if by == byCall {
		submission.future.MarkCancelled()
	}
	ctx := it.run.giveUp(t)
	b.Unlock()
	// A run that inherits the end of its submitter's context ends by itself, with the right error and cause.
	if ctx != nil && (!ctx.InheritsEnd() || !submission.isUnwanted()) {
		ctx.End()
	}
	return false
}

// leaveAndUnlock releases the lock, and fails the future of a submission whose task goes on for others.
func (f *Dispatcher[T, K, R]) leaveAndUnlock(submission *Submission[T, K, R]) {
	failure := f.detachAndUnlock(submission)
	defer f.base.ReleaseHold()
	submission.fail(poolimpl.WithLastFailure(failure, submission.future.CancelError()))
}

// leaveLastAndUnlock releases the lock, and fails the future of a task's only submission. The task
// will not run, so it may count as lost.
func (f *Dispatcher[T, K, R]) leaveLastAndUnlock(submission *Submission[T, K, R]) {
	failure := f.detachAndUnlock(submission)
	defer f.base.ReleaseHold()
	err := poolimpl.WithLastFailure(failure, submission.future.CancelError())
	lost := f.base.DecideDrop(err, submission.recipients())
	submission.fail(poolimpl.WithLoss(err, lost))
}

// detachAndUnlock takes a submission off its task, releases the lock, and returns the task's latest
// failure. It keeps the pool from terminating until the caller calls ReleaseHold.
func (f *Dispatcher[T, K, R]) detachAndUnlock(submission *Submission[T, K, R]) error {
	b := f.base
	t := submission.task
	failure := t.Value.lastFailure()
	f.endCallerWait(&submission.wait)
	submission.leave()
	if submission.wanted != nil {
		t.Value.mergeState.wanted.remove(submission.wanted, submission.due.OnWall)
		f.advance()
		f.postpone(t)
		b.Balance()
	}
	b.AddHold()
	b.WakeAndUnlock()
	return failure
}

// withdrawAndUnlock releases the lock, and drops the waiting task of its only submission.
func (f *Dispatcher[T, K, R]) withdrawAndUnlock(submission *Submission[T, K, R], by canceller) {
	b := f.base
	f.queue.Remove(submission.task)
	dropped := f.discard(submission.task)
	// The user cannot cancel a future that stays inside a call, which does so when its context ends.
	dropped.intended = by == byCall && !submission.future.Origin.IsInternal()
	b.AddHold()
	b.Balance()
	b.WakeAndUnlock()
	dropped.drop(b, by == byWatch)
}
