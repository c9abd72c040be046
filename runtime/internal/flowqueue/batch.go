package flowqueue

import (
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
)

// Hurry says whether batches are to start without waiting to fill.
func (q *Queue[V, K]) Hurry(hurried bool) { q.hurried = hurried }

// HurryTask keeps the batch that holds t from waiting to fill, if t is ready.
func (q *Queue[V, K]) HurryTask(t *Task[V, K]) {
	if t.state == ready && !t.hurried {
		t.hurried = true
		t.keyQueue.hurried++
		q.reindex(t.keyQueue)
	}
}

// batchDue returns when the next batch of k has waited long enough to fill, or 0 if it need not
// wait. k must have a ready task.
func (q *Queue[V, K]) batchDue(k *KeyQueue[V, K]) time.Duration {
	if k.hurried > 0 {
		return 0
	}
	isFull := k.readyCount >= q.rules.BatchSize || k.readyWeight >= q.rules.BatchWeight
	if isFull || !q.hasKeySlot(k) {
		return 0 // it cannot grow
	}
	first := k.ready.first()
	if first.retry {
		return 0
	}
	return instant.Later(first.Due, q.rules.BatchWait)
}

// nextKey returns the key whose turn it is to start a run, or nil.
func (q *Queue[V, K]) nextKey() *KeyQueue[V, K] { return q.orFillingKey(q.runnableKeys.first()) }

// orFillingKey returns runnable, which may be nil, unless a key that is filling a batch has an earlier
// turn. Such a key counts only while its waiting would hold somebody up.
func (q *Queue[V, K]) orFillingKey(runnable *KeyQueue[V, K]) *KeyQueue[V, K] {
	if q.fillingKeys.len == 0 {
		return runnable
	}
	mayWait := !q.hurried && q.blocked == 0 && q.hasSlot()
	if mayWait {
		return runnable
	}
	filling := q.fillingKeys.first()
	if runnable == nil || filling.turnLink.serial < runnable.turnLink.serial {
		return filling
	}
	return runnable
}
