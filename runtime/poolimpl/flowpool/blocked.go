package flowpool

import (
	"context"

	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
	"github.com/poolgen/poolgen/runtime/internal/list"
	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// blockedTask is what a submitter waits with while the pool is full. The queue decides when it has room.
type blockedTask[T, K, R any] struct {
	waiter flowqueue.Waiter[item[T, K, R], K]
	lost   mergedOut[T] // set on admission, for the submitter to drop
}

// Len returns the number of blocked submitters. With Answer it implements poolimpl.BlockedSubmitters.
func (f *Dispatcher[T, K, R]) Len() int { return f.blocked.Len() }

// Answer rejects the first blocked submitter with err.
func (f *Dispatcher[T, K, R]) Answer(err error) { f.rejectBlocked(f.blocked.Front(), err) }

// rejectBlocked makes a blocked submitter return err. It runs under the lock.
func (f *Dispatcher[T, K, R]) rejectBlocked(n *list.Node[poolimpl.Submitter[blockedTask[T, K, R]]], err error) {
	waiter := &n.Value.Job.waiter
	f.queue.Dismiss(waiter)
	f.recycleTask(waiter.Task)
	f.blocked.AnswerTo(n, err)
}

// blockAndUnlock waits until t, which is the entry of incoming, is admitted or rejected, or ctx ends.
func (f *Dispatcher[T, K, R]) blockAndUnlock(ctx context.Context, incoming *incomingTask[T, K, R], t *flowqueue.Task[item[T, K, R], K]) error {
	n := f.blocked.Join()
	blocked := &n.Value.Job
	blocked.waiter.Task = t
	t.Value.blockedSubmitter = n
	f.queue.Block(&blocked.waiter)
	if f.queue.HasWorker() {
		f.base.Balance() // since batches now stop filling, and time alone may admit t
	}
	err := f.blocked.Await(ctx, n, f.base.WakeAndUnlock, func(err error) {
		f.change(func() {
			if f.blocked.Has(n) {
				f.rejectBlocked(n, err)
			}
		})
	})
	lost := blocked.lost
	f.blocked.Recycle(n)
	if poolimpl.MayExceed(err) {
		return f.submit(ctx, incoming, poolimpl.Exceed)
	}
	lost.drop(f.base)
	return err
}

// unblock admits one blocked submitter, and reports whether it could.
func (f *Dispatcher[T, K, R]) unblock() bool {
	if !f.queue.HasWorker() {
		f.advanceIfNeeded() // Take reads the time only if a worker is free
	}
	t, admitted := f.queue.Unblock()
	if t == nil {
		return false
	}
	n := t.Value.blockedSubmitter
	t.Value.blockedSubmitter = nil
	onWall := t.Value.submissions != nil && t.Value.submissions.due.OnWall
	n.Value.Job.lost = f.attachSubmitter(t, admitted)
	if onWall && admitted.Value.failures == nil {
		f.retime(admitted) // since the wall clock may have stepped while its submitter waited
	}
	if admitted.Waiting() && admitted.Value.isUnwanted() {
		// Its submitter is about to withdraw it. Until then no blocked task may merge with it, since that
		// one might be too heavy to replace its value.
		f.queue.Seal(admitted)
	}
	f.blocked.AnswerTo(n, nil)
	f.timeIsFresh = true
	return true
}
