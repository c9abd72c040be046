package flowqueue

import (
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
)

// NeedsTime reports whether the time has any bearing now. If not, Advance may be left out.
func (q *Queue[V, K]) NeedsTime() bool {
	return q.rulesNeedTime || q.timedTasks().len+q.timedKeys.len+q.keysWithOwnLimits > 0 || q.pausesEnd > q.now
}

// needTime reports whether the time always has a bearing under r.
func (r *Rules) needTime() bool {
	hasRate := r.Rate.IsLimited() || r.KeyRate.IsLimited() || r.WeightRate.IsLimited()
	// Batches need it even while BatchWait is 0, since a later wait counts from a task's admission.
	return hasRate || r.hasBreaker() || r.Scheduled || r.BatchSize > 0
}

// lateness is a span of time during which the owner's timer was overdue.
type lateness struct {
	since, until time.Duration
	serial       uint64 // the queue's serial at until; a key whose turn is no later than this was kept waiting
}

// takeKeyToken takes a token of k, whose rate must be limited. If the last late timer kept k waiting, it first
// gives k the tokens that this cost it. Doing so here saves Advance a scan of all the keys.
func (q *Queue[V, K]) takeKeyToken(k *KeyQueue[V, K]) {
	if k.turnLink.serial <= q.lastLateness.serial {
		k.bucket.creditLateness(k.limits.Rate, max(q.lastLateness.since, k.pausedUntil), q.lastLateness.until)
	}
	k.bucket.take(k.limits.Rate, q.now)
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
