package flowpool

import (
	"context"

	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// removedTask is a task that has left a flow pool before its last run.
type removedTask[T, K, R any] struct {
	task        T
	submissions *Submission[T, K, R]
	failure     error // of its last run, if it had one
	reason      error // nil if its submitters gave it up, each for its own reason
	skipped     bool  // it was cancelled after a worker had taken it
	intended    bool  // the user asked for this, so it is no loss
	loss        *poolimpl.Loss
}

// takeOut recycles the entry of a task that the queue no longer has, and returns what is needed
// to fail its futures.
func (f *Dispatcher[T, K, R]) takeOut(t *flowqueue.Task[item[T, K, R], K]) removedTask[T, K, R] {
	it := &t.Value
	f.endCallerWaits(it)
	it.detachSubmissions()
	if t.Periodic {
		f.endSeries(it.submissions)
	}
	removed := removedTask[T, K, R]{task: it.task, submissions: it.submissions, failure: it.lastFailure()}
	f.recycleTask(t)
	return removed
}

// discard counts a task as dropped, and takes it out for the drop hook.
func (f *Dispatcher[T, K, R]) discard(t *flowqueue.Task[item[T, K, R], K]) removedTask[T, K, R] {
	f.base.Dropped++
	return f.takeOut(t)
}

// drop gives removed to the drop hook and fails its futures, and releases the hold that was taken for it.
// unattended says that the goroutine is not one of the user's.
func (removed removedTask[T, K, R]) drop(b *poolimpl.Base[T], unattended bool) {
	defer b.ReleaseHold()
	err := poolimpl.WithLastFailure(removed.failure, removed.reasonFor(removed.submissions))
	goesToDrain := removed.skipped && b.IsDraining()
	// A task without submissions has merged, or its caller has settled its own future.
	if !goesToDrain && !removed.intended && removed.submissions != nil {
		removed.loss = b.DecideDrop(err, removed.submissions.recipients())
	}
	defer removed.Fail(removed.reason)
	if goesToDrain {
		b.KeepForDrain(removed.task)
	} else {
		b.CallDropHook(removed.task, err, unattended)
	}
}

// reasonFor returns why the task was dropped, as the future of s is to see it. s may be nil.
func (removed removedTask[T, K, R]) reasonFor(s *Submission[T, K, R]) error {
	switch {
	case removed.reason != nil:
		return removed.reason
	case s == nil:
		return context.Canceled
	default:
		return s.future.CancelError()
	}
}

// dropLater drops tasks on a goroutine of its own, for a caller that cannot wait for the hook.
func (f *Dispatcher[T, K, R]) dropLater(tasks []removedTask[T, K, R]) {
	for range tasks {
		f.base.AddHold()
	}
	f.base.FinishInBackground(len(tasks), func(i int) { tasks[i].drop(f.base, true) })
}

// Fail fails every future of removed. With Settle and AsPromise, it implements poolimpl.AnyFuture.
func (removed removedTask[T, K, R]) Fail(reason error) {
	removed.reason = reason
	for s := removed.submissions; s != nil; {
		next := s.next
		s.prev, s.next = nil, nil
		s.fail(poolimpl.WithLoss(poolimpl.WithLastFailure(removed.failure, removed.reasonFor(s)), removed.loss))
		s = next
	}
}

func (removed removedTask[T, K, R]) Settle() {}
func (removed removedTask[T, K, R]) AsPromise() *poolimpl.Promise {
	return &removed.submissions.future.Promise
}

// asFuture returns the future of a task that is not admitted, or nil.
func (s *Submission[T, K, R]) asFuture() poolimpl.AnyFuture {
	if s == nil {
		return nil
	}
	return removedTask[T, K, R]{submissions: s}
}

func (removed removedTask[T, K, R]) job() poolimpl.Job[T] {
	if removed.submissions == nil {
		return poolimpl.Job[T]{Task: removed.task}
	}
	return poolimpl.Job[T]{Task: removed.task, Future: removed}
}
