package flowqueue

import (
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
)

// reindex puts k in the sets that its state calls for. It may forget an idle key, so the caller must not use k
// afterwards unless it has a task or a run.
func (q *Queue[V, K]) reindex(k *KeyQueue[V, K]) {
	if k.readyCount > 0 || k.firstBlocked != nil {
		q.indexByStart(k, q.earliestStart(k))
		return
	}
	k.turnLink.remove()
	if k.waitLink.set == &q.idleKeys {
		return // The sweep that reaches k finds out whether it is idle.
	}
	k.waitLink.remove()
	switch {
	case q.idleKeys.len >= maxSpares && q.isForgettable(k):
		q.forget(k)
	case q.isIdle(k):
		q.addIdleKey(k)
	}
}

// indexByStart is reindex for a key with a ready or a blocked task, given its earliestStart.
func (q *Queue[V, K]) indexByStart(k *KeyQueue[V, K], start time.Duration) {
	switch {
	case start == instant.Never && k.readyCount > 0:
		k.turnLink.remove()
		q.waitIn(&q.stalledKeys, k, 0)
	case start > q.now && start < instant.Never:
		k.turnLink.remove()
		q.waitIn(&q.timedKeys, k, start)
	case k.readyCount == 0:
		k.turnLink.remove()
		q.endWait(k)
	case q.rules.BatchWait > 0 && q.batchDue(k) > q.now:
		q.takeTurnIn(&q.fillingKeys, k)
		q.waitIn(&q.timedKeys, k, q.batchDue(k))
	default:
		q.takeTurnIn(&q.runnableKeys, k)
		q.endWait(k)
	}
	if k.firstBlocked != nil {
		couldStartNewcomer := k.readyCount == 0 && start <= q.now
		q.reindexWaiters(k, couldStartNewcomer)
	}
}

// takeTurnIn puts k in runnableKeys or fillingKeys. It keeps its turn if it is in either already.
func (q *Queue[V, K]) takeTurnIn(set *sorted[KeyQueue[V, K]], k *KeyQueue[V, K]) {
	if k.turnLink.set == nil {
		set.insertLast(&k.turnLink, k, 0, q.nextSerial())
	} else if k.turnLink.set != set {
		k.turnLink.move(set, k, 0, k.turnLink.serial)
	}
}

// waitIn puts k in timedKeys or stalledKeys, with the given rank.
func (q *Queue[V, K]) waitIn(set *sorted[KeyQueue[V, K]], k *KeyQueue[V, K], rank time.Duration) {
	if k.waitLink.set != set || k.waitLink.rank != rank {
		k.waitLink.move(set, k, rank, q.nextSerial())
	}
}

// endWait undoes waitIn. It leaves k in idleKeys, if it is there.
func (q *Queue[V, K]) endWait(k *KeyQueue[V, K]) {
	if k.waitLink.set != &q.idleKeys {
		k.waitLink.remove()
	}
}
