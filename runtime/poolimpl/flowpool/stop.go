package flowpool

import (
	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/poolimpl/schedule"
	"github.com/poolgen/poolgen/runtime/pools"
)

// handBack empties the queue for ShutdownNow.
func (f *Dispatcher[T, K, R]) handBack(take func(poolimpl.Job[T])) {
	f.queue.Pause(false)
	if f.clock.FollowsWall() {
		f.advance() // so that the order is that of the wall clock as it stands
		f.clock.StopWatching()
	}
	for t, more := f.queue.TakeBack(); more; t, more = f.queue.TakeBack() {
		f.base.Queued = f.queue.Len()
		if t != nil {
			take(f.takeOut(t).job())
		}
		f.base.YieldIfDue()
	}
}

// shutDown ends whatever could keep Close waiting for ever: a pause, the wait for batches to fill,
// the scheduled tasks that the spec does not keep, and unbounded retries.
func (f *Dispatcher[T, K, R]) shutDown() {
	f.queue.Pause(false)
	f.addFlushes(1)
	b := f.base
	purge := flowqueue.Purge[item[T, K, R], K]{
		Periodic: f.limits.Scheduled && !b.Spec().PeriodicAfterShutdown,
		Delayed:  f.limits.Scheduled && !b.Spec().DelayedAfterShutdown,
	}
	if f.limits.Attempts == pools.Unbounded {
		purge.Backoff = endOfBackoff[T, K, R]
	}
	if !purge.Periodic && !purge.Delayed && purge.Backoff == nil {
		return
	}
	f.advanceIfNeeded()
	step := f.queue.Purge(purge)
	dropped := &schedule.Purge[T]{Base: b}
	var failed []item[T, K, R]
	b.StartShutdownSteps(func() bool {
		t, more := step()
		switch {
		case t == nil:
		case t.Value.failures != nil && !t.Periodic:
			failed = append(failed, f.countAsFailed(t))
		default:
			dropped.Drop(f.takeOutPurged(t))
		}
		b.Queued = f.queue.Len()
		if !more {
			dropped.Finish()
			f.base.FinishInBackground(len(failed), func(i int) { f.finishWithLastFailure(&failed[i]) })
		}
		return more
	})
}

// endOfBackoff says what a shutdown does to a task that backs off, and that has unbounded attempts.
func endOfBackoff[T, K, R any](t *flowqueue.Task[item[T, K, R], K]) flowqueue.BackoffEnd {
	switch {
	case !t.Value.failures.hasRetryAfter:
		return flowqueue.EndNow
	case t.Periodic:
		return flowqueue.KeepWaiting // the pool stays until the task is cancelled, so nothing is gained
	default:
		return flowqueue.GiveUp // an earlier run would disobey pools.RetryAfter
	}
}

// takeOutPurged recycles the entry of a scheduled task that a shutdown has removed from the queue.
func (f *Dispatcher[T, K, R]) takeOutPurged(t *flowqueue.Task[item[T, K, R], K]) schedule.PurgedTask[T] {
	purged := schedule.PurgedTask[T]{Recipients: t.Value.recipients(), Periodic: t.Periodic, LastFailure: t.Value.lastFailure()}
	t.Value.failures = nil // The error that its futures are given has it already.
	purged.Job = f.takeOut(t).job()
	return purged
}

// countAsFailed counts a task that has left the queue as failed, and returns it for the caller
// to finish once the lock is free.
func (f *Dispatcher[T, K, R]) countAsFailed(t *flowqueue.Task[item[T, K, R], K]) item[T, K, R] {
	f.base.Completed++
	f.base.Failed++
	f.endCallerWaits(&t.Value)
	t.Value.detachSubmissions()
	it := t.Value
	f.recycleTask(t)
	return it
}

// finishWithLastFailure makes the last failure of a task its outcome. The lock must be free.
func (f *Dispatcher[T, K, R]) finishWithLastFailure(it *item[T, K, R]) {
	defer it.settle()
	var none R
	if f.finishFutures(it, none, poolimpl.Failure{Err: it.failures.last}) {
		ctx := f.base.Root.Context()
		if it.values != nil {
			ctx = f.base.Root.Bind(it.values)
		}
		f.report(poolimpl.WithAttempt(ctx, it.failures.count), it.task, it.failures.last, it.failures.joint)
	}
}
