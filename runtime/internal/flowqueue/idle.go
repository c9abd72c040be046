package flowqueue

import (
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
)

// A key that has no task left joins idleKeys, since its next task often comes soon. Its rank there is a time
// before which it cannot be forgotten. Only while idleKeys has maxSpares keys is one forgotten at once.
//
// A key stays in idleKeys when it gets a task again, unless another set needs its waitLink, so that a key in
// steady use costs no work for each task. Every idle key is therefore in idleKeys, but not every key there is
// idle. A sweep takes out the busy ones, and reindex puts them back when they are next idle.
// With so few insertions into the map, a hash table of the queue's own would save little.

const (
	// Sweeps come at multiples of sweepPeriod, so that keys share their wake-ups.
	sweepPeriod = 100 * time.Millisecond
	// One sweep looks at no more than sweepSize keys, and the next comes no sooner than sweepGap after
	// it, so that the owner's lock is never held for long.
	sweepSize = 4096
	sweepGap  = time.Millisecond
)

// isIdle reports whether k is a key without any task.
func (q *Queue[V, K]) isIdle(k *KeyQueue[V, K]) bool {
	return k.slots == 0 && k.runs == 0 && k.firstBlocked == nil && q.byKey != nil
}

// forgettableAt returns a time from which an idle key is no different from a new one.
func (q *Queue[V, K]) forgettableAt(k *KeyQueue[V, K]) time.Duration {
	at := max(k.pausedUntil, k.bucket.fullAt(k.limits.Rate))
	if k.breaker != nil {
		at = max(at, k.breaker.forgettableAt(q.rules.KeyBreaker))
	}
	return at
}

// isForgettable reports whether k is no different from a new key.
func (q *Queue[V, K]) isForgettable(k *KeyQueue[V, K]) bool {
	return q.isIdle(k) && q.forgettableAt(k) <= q.now
}

// addIdleKey puts k, which is in no set, in idleKeys.
func (q *Queue[V, K]) addIdleKey(k *KeyQueue[V, K]) {
	q.idleKeys.insert(&k.waitLink, k, max(q.forgettableAt(k), q.now), q.nextSerial())
	if q.idleKeys.first() == k {
		q.sweepIsSooner = true
	}
}

// reindexWithNewLimits is reindex after a change that may let k be forgotten sooner.
func (q *Queue[V, K]) reindexWithNewLimits(k *KeyQueue[V, K]) {
	if q.isForgettable(k) {
		q.forget(k)
		return
	}
	if k.waitLink.set == &q.idleKeys {
		k.waitLink.remove()
	}
	q.reindex(k)
}

// NextSweep returns when Sweep may have keys to forget, and clears SweepIsSooner. The owner must come back then.
func (q *Queue[V, K]) NextSweep() time.Duration {
	q.sweepIsSooner = false
	if q.idleKeys.len == 0 {
		return instant.Never
	}
	first := q.idleKeys.firstRank()
	endOfPeriod := instant.Later(first-first%sweepPeriod, sweepPeriod)
	return max(endOfPeriod, instant.Later(q.now, sweepGap))
}

// SweepIsSooner reports whether NextSweep may return an earlier time than it last did.
func (q *Queue[V, K]) SweepIsSooner() bool { return q.sweepIsSooner }

// Sweep forgets some of the keys that have no task, no pause, a full bucket and no recent failure.
func (q *Queue[V, K]) Sweep() {
	q.sweep(sweepSize)
	// A queue that has forgotten every key has no load for the spares to serve.
	if q.Keys() == 0 {
		q.spareKeys.kept = nil
	}
}

// sweep looks at no more than limit of the keys whose rank in idleKeys has come.
func (q *Queue[V, K]) sweep(limit int) {
	for ; limit > 0 && q.idleKeys.firstRank() <= q.now; limit-- {
		k := q.idleKeys.first()
		k.waitLink.remove()
		if q.isForgettable(k) {
			q.forget(k)
		} else if q.isIdle(k) {
			q.addIdleKey(k)
		}
	}
}
