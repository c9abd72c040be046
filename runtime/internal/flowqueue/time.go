package flowqueue

import (
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
)

const (
	// Idle keys are forgotten at multiples of sweepPeriod, so that they share their wake-ups.
	sweepPeriod = 100 * time.Millisecond
	// One sweep forgets at most sweepSize keys, and the next comes no sooner than sweepGap after
	// it, so that the owner's lock is never held for long.
	sweepSize = 4096
	sweepGap  = time.Millisecond
)

// NeedsTime reports whether the time has any bearing now. If not, Advance may be left out.
func (q *Queue[V, K]) NeedsTime() bool {
	// Batches need it even while BatchWait is 0, since a later wait counts from a task's admission.
	return q.timedTasks().len+q.timedKeys.len+q.idleKeys.len > 0 ||
		q.pausesEnd > q.now ||
		q.rules.Scheduled ||
		q.rules.BatchSize > 0 ||
		q.rules.Rate.IsLimited() ||
		q.rules.KeyRate.IsLimited() ||
		q.rules.WeightRate.IsLimited() ||
		q.rules.hasBreaker() ||
		q.keysWithOwnLimits > 0
}

// lateness is a span of time during which the owner's timer was overdue.
type lateness struct {
	since, until time.Duration
	serial       uint64 // the queue's serial at until; a key whose turn is no later than this was kept waiting
}

// creditKeyLateness gives k the tokens that the last late timer cost it, if it was kept waiting.
// Doing so when a key starts a run saves Advance a scan of all the keys.
func (q *Queue[V, K]) creditKeyLateness(k *keyQueue[V, K]) {
	if k.turnLink.serial <= q.lastLateness.serial {
		k.bucket.creditLateness(k.limits.Rate, max(q.lastLateness.since, k.pausedUntil), q.lastLateness.until)
	}
}

// Advance tells the queue the time, which never goes back.
func (q *Queue[V, K]) Advance(now time.Duration) {
	q.now = now
	if q.closed {
		return
	}
	// If the owner's timer is overdue, the buckets get back the tokens that the delay has cost them.
	lateSince := instant.Never
	if q.alarm <= now {
		lateSince = max(q.alarm, now-maxLateness)
		q.alarm = instant.Never
		q.bucket.creditLateness(q.rules.Rate, lateSince, now)
	}
	// Tasks and keys wake in order of time, so that the keys get their turns in the order in which
	// they became able to start.
	for {
		taskDue := q.timedTasks().firstRank()
		keyDue := q.timedKeys.firstRank()
		if min(taskDue, keyDue) > now {
			break
		}
		if taskDue < keyDue {
			t := q.timedTasks().first()
			q.detach(t)
			q.insertByDue(t)
			q.reindex(t.keyQueue)
		} else {
			k := q.timedKeys.first()
			k.bucket.creditLateness(k.limits.Rate, max(lateSince, keyDue), now)
			q.reindex(k)
		}
	}
	if lateSince < now {
		q.lastLateness = lateness{since: lateSince, until: now, serial: q.serial}
	}
}

// NextDue returns when time alone may let Pop or Unblock succeed. Call it after both have failed.
// It also records that time, so that Advance can tell how late the owner's timer was.
func (q *Queue[V, K]) NextDue() time.Duration {
	q.alarm = instant.Never
	if !q.HasWorker() {
		return instant.Never
	}
	poolAllows := q.poolStartTime()
	waitsOnlyForPool := poolAllows > q.now && (q.nextKey() != nil || q.startableWaiters.len > 0)
	if waitsOnlyForPool {
		q.alarm = poolAllows
	} else {
		firstDue := min(q.timedTasks().firstRank(), q.timedKeys.firstRank())
		q.alarm = max(poolAllows, firstDue)
	}
	return q.alarm
}

// NextSweep returns when Sweep has keys to forget.
func (q *Queue[V, K]) NextSweep() time.Duration {
	if q.idleKeys.len == 0 {
		return instant.Never
	}
	first := q.idleKeys.firstRank()
	endOfPeriod := instant.Later(first-first%sweepPeriod, sweepPeriod)
	return max(endOfPeriod, instant.Later(q.now, sweepGap))
}

// Sweep forgets some of the keys that have no task, no pause, a full bucket and no recent failure.
func (q *Queue[V, K]) Sweep() { q.sweep(sweepSize) }

// sweep forgets at most limit of the keys that can be forgotten by now.
func (q *Queue[V, K]) sweep(limit int) {
	for ; limit > 0 && q.idleKeys.firstRank() <= q.now; limit-- {
		q.forget(q.idleKeys.first())
	}
}
