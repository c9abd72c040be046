package flowpool

import (
	"slices"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
	"github.com/poolgen/poolgen/runtime/internal/instant"
	"github.com/poolgen/poolgen/runtime/internal/list"
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Under queue.max_wait, each caller waits only so long for its task to start. Tasks may merge, so it is
// the callers that expire, and a task goes with the last of its own. All have the same max_wait, so they
// expire in the order of their admission. All of this file runs under the lock.

// callerWait is a caller whose task has had no run since it was admitted.
type callerWait[T, K, R any] struct {
	admitted time.Duration
	// One of these is set: the first for a caller with a future, and the second for one of Execute.
	submission *Submission[T, K, R]
	task       *flowqueue.Task[item[T, K, R], K]
}

// beginCallerWait follows the admission of t, before that merges with another.
func (f *Dispatcher[T, K, R]) beginCallerWait(t *flowqueue.Task[item[T, K, R], K]) {
	wait := &list.Node[callerWait[T, K, R]]{}
	wait.Value.admitted = f.clock.Now()
	if s := t.Value.submissions; s != nil {
		wait.Value.submission = s
		s.wait = wait
	} else {
		wait.Value.task = t
		t.Value.ensureExtra().executeWait = wait
	}
	f.callerWaits.PushLast(wait)
}

// endCallerWait takes *wait, if that is set, out of those that may expire.
func (f *Dispatcher[T, K, R]) endCallerWait(wait **list.Node[callerWait[T, K, R]]) {
	if *wait != nil {
		f.callerWaits.Remove(*wait)
		*wait = nil
	}
}

// endCallerWaits follows the start of a task, or its removal from the queue.
func (f *Dispatcher[T, K, R]) endCallerWaits(it *item[T, K, R]) {
	if f.callerWaits.Len == 0 {
		return
	}
	if it.extra != nil {
		f.endCallerWait(&it.extra.executeWait)
	}
	for s := it.submissions; s != nil; s = s.next {
		f.endCallerWait(&s.wait)
	}
}

// moveExecuteWait precedes the merge of later into earlier. Only the latest caller of Execute matters,
// since nothing tells the others that they have expired.
func (f *Dispatcher[T, K, R]) moveExecuteWait(earlier, later *flowqueue.Task[item[T, K, R], K]) {
	gone := later.Value.extra
	if gone == nil || gone.executeWait == nil {
		return
	}
	kept := earlier.Value.ensureExtra()
	if earlier.Value.fromExecute && kept.executeWait == nil {
		f.endCallerWait(&gone.executeWait) // An earlier caller has had a run, and so never expires.
		return
	}
	f.endCallerWait(&kept.executeWait)
	kept.executeWait = gone.executeWait
	kept.executeWait.Value.task = earlier
	gone.executeWait = nil
}

// nextExpiry returns when the next caller expires.
func (f *Dispatcher[T, K, R]) nextExpiry() time.Duration {
	if f.callerWaits.Len == 0 || f.base.HasStopped() { // ShutdownNow returns all that is queued.
		return instant.Never
	}
	return instant.Later(f.callerWaits.First.Value.admitted, f.limits.MaxWait)
}

// needsExpiryTimer reports whether a caller could expire before the timer fires.
func (f *Dispatcher[T, K, R]) needsExpiryTimer() bool {
	return f.callerWaits.Len > 0 && !f.clock.FiresBy(f.nextExpiry())
}

// expire ends the callers that have waited too long, and drops the tasks that have no other. The time
// must have just been read, and the pool must be balanced afterwards.
func (f *Dispatcher[T, K, R]) expire() {
	var dropped []removedTask[T, K, R]
	var left []func()
	for f.nextExpiry() <= f.clock.Now() {
		wait := f.callerWaits.First.Value
		t, s := wait.task, wait.submission
		if s != nil {
			t = s.task
		}
		it := &t.Value
		switch {
		case s == nil && it.submissions != nil: // The caller of Execute has expired, but futures still want the task.
			f.endCallerWait(&it.extra.executeWait)
			it.fromExecute = false
		case s != nil && s.sharesTask():
			f.endCallerWait(&s.wait)
			s.leave()
			err := poolimpl.WithLastFailure(it.lastFailure(), pools.ErrExpired)
			left = append(left, func() { s.fail(err) })
		default:
			f.queue.Remove(t)
			removed := f.discard(t)
			removed.reason = pools.ErrExpired
			removed.intended = true
			dropped = append(dropped, removed)
			f.expired++
		}
	}
	f.base.Queued = f.queue.Len()
	f.base.FinishInBackground(len(left), func(i int) { left[i]() })
	f.dropExpired(dropped)
}

// maxExpiryGoroutines bounds the goroutines for tasks that expire together. Go never frees all of a goroutine's memory.
const maxExpiryGoroutines = 64

// dropExpired spreads tasks over several goroutines, so that a slow hook for one does not delay the answers to all others.
func (f *Dispatcher[T, K, R]) dropExpired(tasks []removedTask[T, K, R]) {
	if !f.base.HasDropHook() {
		f.dropLater(tasks)
		return
	}
	for share := range slices.Chunk(tasks, len(tasks)/maxExpiryGoroutines+1) {
		f.dropLater(share)
	}
}
