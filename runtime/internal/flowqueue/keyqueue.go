package flowqueue

import (
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
)

// keyQueue is all that the queue knows of one key. Whoever changes it calls reindex afterwards.
type keyQueue[V, K any] struct {
	ready       sorted[Task[V, K]] // in the order in which they start
	readyCount  int                // the ready tasks, counting each one in a bundle
	readyWeight int64
	hurried     int32            // the ready tasks that keep their batch from waiting to fill
	resumeCount uint32           // calls of ResumeKey
	slots       int              // its waiting tasks, and its active ones that are periodic
	runs        int              // between Pop and End
	suspended   int32            // those of the runs that wait
	lent        int32            // those of the suspended runs whose share of the key another may take
	backoffs    *Task[V, K]      // heads the list of its tasks that are backing off, in no order
	merges      MergeGroup[V, K] // used only under Coalesce

	// Its blocked tasks form a list, by arrival. That is not a list.List, whose length field would
	// move the keyQueue of a string key into a larger size class.
	firstBlocked, lastBlocked *Waiter[V, K]

	limits      *KeyLimits
	breaker     *breaker // nil until a run has failed under KeyBreaker
	pausedUntil time.Duration
	turnLink    link[keyQueue[V, K]] // in runnableKeys or fillingKeys
	waitLink    link[keyQueue[V, K]] // in timedKeys, stalledKeys or idleKeys
	bucket      bucket
	key         K
}

// earliestStart returns when the limits of k allow a run, or Never if time alone will not do.
func (q *Queue[V, K]) earliestStart(k *keyQueue[V, K]) time.Duration {
	if k.runs-int(k.lent) >= k.limits.Concurrency {
		return instant.Never
	}
	// A key that runs one task at a time waits for its retries, so that its tasks stay in order.
	if k.backoffs != nil && k.limits.Concurrency == 1 {
		return instant.Never
	}
	start := max(k.pausedUntil, k.bucket.nextToken(k.limits.Rate))
	if k.breaker != nil {
		start = max(start, k.breaker.earliestStart(q.rules.KeyBreaker))
	}
	return start
}

// isIdle reports whether k is a key without any task.
func (q *Queue[V, K]) isIdle(k *keyQueue[V, K]) bool {
	return k.slots == 0 && k.runs == 0 && k.firstBlocked == nil && q.byKey != nil
}

// forgettableAt returns a time from which an idle key is no different from a new one.
func (q *Queue[V, K]) forgettableAt(k *keyQueue[V, K]) time.Duration {
	at := max(k.pausedUntil, k.bucket.fullAt(k.limits.Rate))
	if k.breaker != nil {
		at = max(at, k.breaker.forgettableAt(q.rules.KeyBreaker))
	}
	return at
}

// reindex puts k in the sets that its state calls for. If k has nothing left to remember, reindex
// recycles it, so the caller must not use it afterwards unless it has a task or a run.
func (q *Queue[V, K]) reindex(k *keyQueue[V, K]) {
	var turnSet, waitSet *sorted[keyQueue[V, K]] // nil for none
	var wakeAt time.Duration                     // its rank in waitSet
	start := q.earliestStart(k)
	switch {
	case k.ready.len > 0 && start <= q.now:
		turnSet = &q.runnableKeys
		wakeAt = q.batchDue(k)
		if wakeAt > q.now {
			turnSet = &q.fillingKeys
			waitSet = &q.timedKeys
		}
	case k.ready.len > 0 || k.firstBlocked != nil:
		if start > q.now && start < instant.Never {
			waitSet = &q.timedKeys
			wakeAt = start
		} else if k.ready.len > 0 {
			waitSet = &q.stalledKeys
		}
	case q.isIdle(k):
		waitSet = &q.idleKeys
		wakeAt = q.forgettableAt(k)
		if wakeAt <= q.now {
			q.forget(k)
			return
		}
	}

	if k.turnLink.set != turnSet {
		serial := k.turnLink.serial // a key whose batch has filled keeps its turn
		if k.turnLink.set == nil {
			serial = q.nextSerial()
		}
		k.turnLink.move(turnSet, k, 0, serial)
	}
	if k.waitLink.set != waitSet || (waitSet != nil && k.waitLink.rank != wakeAt) {
		k.waitLink.move(waitSet, k, wakeAt, q.nextSerial())
	}
	if k.firstBlocked != nil {
		couldStartNewcomer := k.ready.len == 0 && start <= q.now
		q.reindexWaiters(k, couldStartNewcomer)
	}
}

// PauseKey keeps a key from starting a run before until.
func (q *Queue[V, K]) PauseKey(key K, until time.Duration) {
	q.pause(q.findOrAddKey(key), until)
}

// PauseKeyOf is PauseKey for the key of r. In a queue without keys it applies to all tasks.
func (q *Queue[V, K]) PauseKeyOf(r *Run[V, K], until time.Duration) { q.pause(r.keyQueue, until) }

func (q *Queue[V, K]) pause(k *keyQueue[V, K], until time.Duration) {
	k.pausedUntil = max(k.pausedUntil, until)
	q.pausesEnd = max(q.pausesEnd, until)
	q.reindex(k)
}

// ResumeKey ends a key's pause and its back-offs, and closes its breaker. It reports whether that was open.
func (q *Queue[V, K]) ResumeKey(key K) (wasBroken bool) {
	k := q.findOrAddKey(key)
	k.pausedUntil = 0
	k.resumeCount++
	wasBroken = q.resetBreaker(k)
	for t := k.backoffs; t != nil; {
		next := t.next // ending the back-off clears the link
		awaitsRemoval := t.Periodic && q.purgesPeriodic && t.link.set == q.stopBacklog()
		if !awaitsRemoval {
			q.endBackoff(t)
		}
		t = next
	}
	q.reindex(k)
	return wasBroken
}
