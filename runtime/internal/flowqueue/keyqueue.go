package flowqueue

import (
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
)

// KeyQueue is all that the queue knows of one key. Whoever changes it calls reindex afterwards.
type KeyQueue[V, K any] struct {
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
	// move the KeyQueue of a string key into a larger size class.
	firstBlocked, lastBlocked *Waiter[V, K]

	limits      *KeyLimits
	breaker     *breaker // nil until a run has failed under KeyBreaker
	pausedUntil time.Duration
	turnLink    link[KeyQueue[V, K]] // in runnableKeys or fillingKeys
	waitLink    link[KeyQueue[V, K]] // in timedKeys, stalledKeys or idleKeys
	bucket      bucket
	key         K
}

// earliestStart returns when the limits of k allow a run, or Never if time alone will not do.
func (q *Queue[V, K]) earliestStart(k *KeyQueue[V, K]) time.Duration {
	if k.runs-int(k.lent) >= k.limits.Concurrency {
		return instant.Never
	}
	// A key that runs one task at a time waits for its retries, so that its tasks stay in order.
	if k.backoffs != nil && k.limits.Concurrency == 1 {
		return instant.Never
	}
	start := k.pausedUntil
	if k.bucket.tokens <= 0 {
		start = max(start, k.bucket.nextToken(k.limits.Rate))
	}
	if k.breaker != nil {
		start = max(start, k.breaker.earliestStart(q.rules.KeyBreaker))
	}
	return start
}

// PauseKey keeps a key from starting a run before until.
func (q *Queue[V, K]) PauseKey(key K, until time.Duration) {
	q.pause(q.findOrAddKey(key), until)
}

// PauseKeyOf is PauseKey for the key of r. In a queue without keys it applies to all tasks.
func (q *Queue[V, K]) PauseKeyOf(r *Run[V, K], until time.Duration) { q.pause(r.keyQueue, until) }

func (q *Queue[V, K]) pause(k *KeyQueue[V, K], until time.Duration) {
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
	q.reindexWithNewLimits(k)
	return wasBroken
}
