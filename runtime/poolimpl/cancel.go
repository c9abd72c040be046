package poolimpl

import "context"

// Cancel cancels the task of a future, and reports whether that took it out of the queue. queuedTask
// is where the future keeps its task while that is queued. ctx is the task's context, or nil if it has
// none.
func (b *Base[T]) Cancel(future AnyFuture, queuedTask *T, ctx *Context) bool {
	b.Lock()
	return b.CancelAndUnlock(future, queuedTask, ctx)
}

// CancelAndUnlock is Cancel for a caller that has the lock.
func (b *Base[T]) CancelAndUnlock(future AnyFuture, queuedTask *T, ctx *Context) bool {
	p := future.AsPromise()
	// A task that ShutdownNow is about to return must stay in the queue. Finding that out may release
	// the lock for a moment, so the phase is read again afterwards.
	keptForShutdown := p.Phase == Queued && b.KeepsForHandBack(p)
	if p.Phase == Active || p.Phase == Claimed {
		b.cancelActiveAndUnlock(p, ctx)
		return false
	}
	if p.Phase != Queued || keptForShutdown {
		b.Unlock()
		return false
	}
	// The job stays in the queue as a tombstone, which must keep nothing alive.
	job := Job[T]{Task: *queuedTask, Future: future}
	var none T
	*queuedTask = none
	if ctx != nil {
		*ctx = Context{}
	}
	p.Phase = Withdrawn
	b.Queued--
	b.Dropped++
	b.sweepIfMostlyTombstones()
	if p.Origin == Scheduled && b.onDrop == nil {
		// With no drop hook and no context, failing the future runs none of the user's code, and so
		// can be done under the lock.
		p.Fail(context.Canceled)
		if b.Queued == 0 || b.blocked.Len() > 0 {
			b.balance()
		}
		b.wakeThenUnlock()
		return true
	}
	b.terminationHolds++ // The pool must not terminate before Drop has finished.
	b.balance()
	b.wakeThenUnlock()
	b.Drop(job, b.cancelledError(p))
	return true
}

// cancelActiveAndUnlock releases the lock, and cancels a task that has a worker.
func (b *Base[T]) cancelActiveAndUnlock(p *Promise, ctx *Context) {
	p.MarkCancelled()
	b.AbandonAndUnlock(p)
	if ctx != nil {
		ctx.End()
	}
}

// cancelledError returns the error for the future of a task that is cancelled before it starts.
// A user who cancels a task knows of it, so Close need not report that. A Stream or a group
// cancels unasked, so the error of its task may carry a Loss.
func (b *Base[T]) cancelledError(p *Promise) error {
	err := p.CancelError()
	if !p.Origin.decidesOnLosses() {
		return err
	}
	return WithLoss(err, b.DecideDrop(err, RecipientsOf(p)))
}

// sweepIfMostlyTombstones follows each new tombstone, and takes constant time for each on average.
func (b *Base[T]) sweepIfMostlyTombstones() {
	if b.queueLen() > 2*b.Queued {
		b.sweep()
	}
}

// sweep removes the tombstones from the queue. It runs under the lock.
func (b *Base[T]) sweep() {
	b.sweepQueue()
	if b.shrinkQueue != nil {
		b.shrinkQueue()
	}
}

// entriesPerTombstone makes SweepForWalk wait until more than one entry in so many is a tombstone.
// A sweep then visits at most that many entries for each one that it removes.
const entriesPerTombstone = 64

// SweepForWalk removes the tombstones of cancelled tasks before the queue is inspected. A sweep
// visits every entry, so it is left out while there are few tombstones to step over.
func (b *Base[T]) SweepForWalk() {
	b.Lock()
	defer b.wakeThenUnlock()
	entries := b.queueLen()
	tombstones := entries - b.Queued
	if tombstones > max(entries/entriesPerTombstone, stepsAtOnce) {
		b.sweep()
		b.balance() // A tombstone may have kept a task with the same key from starting.
	}
}
