package flowpool

import (
	"time"

	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
	"github.com/poolgen/poolgen/runtime/poolimpl/schedule"
	"github.com/poolgen/poolgen/runtime/pools"
)

// The due time of a waiting task changes if the wall clock steps, or if the submitter that wanted
// it earliest leaves a merged task. All of this file runs under the lock.

// advance tells the queue the time, having moved the tasks that a step of the wall clock concerns.
func (f *Dispatcher[T, K, R]) advance() {
	if !f.clock.FollowsWall() {
		f.queue.Advance(f.clock.Tick())
		return
	}
	if f.clock.WallStep(&f.base.Lifecycle) != 0 {
		for _, t := range f.queue.DelayedTasks() {
			f.retime(t)
		}
	}
	f.queue.Advance(f.clock.Now())
}

// poolTime returns due on the pool's clock.
func (f *Dispatcher[T, K, R]) poolTime(due schedule.Due) time.Duration {
	if due.OnWall {
		return f.clock.FromWall(due.At)
	}
	return due.At
}

// wantedDue returns the earliest time for which a submitter wants t.
func (f *Dispatcher[T, K, R]) wantedDue(t *flowqueue.Task[item[T, K, R], K]) time.Duration {
	it := &t.Value
	switch {
	case it.fromExecute:
		return 0
	case it.mergeState != nil:
		return it.mergeState.wanted.earliest(f.clock)
	case !t.Periodic:
		return f.poolTime(it.submissions.due)
	}
	if due, ok := it.submissions.series.CalendarDue(f.clock); ok {
		return f.poolTime(due)
	}
	return t.Due
}

// retime makes a task that has yet to run wait for the time that is wanted now.
func (f *Dispatcher[T, K, R]) retime(t *flowqueue.Task[item[T, K, R], K]) {
	due := f.wantedDue(t)
	isReady := t.Due <= f.queue.Now()
	if due != t.Due && (!isReady || due > f.queue.Now()) {
		f.queue.Reschedule(t, due)
	}
}

// postpone makes a waiting task wait longer, if nobody wants it as soon as it would start. It
// then begins afresh, since its failures were those of a submission that is gone.
func (f *Dispatcher[T, K, R]) postpone(t *flowqueue.Task[item[T, K, R], K]) {
	if !t.Waiting() {
		return
	}
	due := f.wantedDue(t)
	if due <= max(t.Due, f.clock.Now()) {
		return
	}
	b := f.base
	t.Value.failures = nil
	if b.State() != pools.Shutdown || b.Spec().DelayedAfterShutdown {
		f.queue.Reschedule(t, due)
		return
	}
	// The shutdown would have dropped it, had it not been due then.
	f.queue.Remove(t)
	dropped := &schedule.Purge[T]{Base: b}
	dropped.Drop(f.takeOutPurged(t))
	dropped.Finish()
}
