package flowqueue

import (
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
)

// Run is one call of a handler, for a task or a batch. It has a worker from Pop to End. In between,
// the owner must give each of its tasks to Done, Again or Rearm.
type Run[V, K any] struct {
	Tasks []*Task[V, K]
	Size  int // the number of tasks at Pop, counting each one in a bundle

	keyQueue              *KeyQueue[V, K]
	resumeCount           uint32 // that of the key, at Pop
	isProbe               bool
	lendsKey              bool   // while it is suspended, it does not count among the runs of its key
	poolTicket, keyTicket uint64 // from the breakers
	charged               int64  // what it has taken from the budget
}

// Resumed reports whether ResumeKey has been called for the key of r since Pop.
func (r *Run[V, K]) Resumed() bool { return r.keyQueue.resumeCount != r.resumeCount }

// Pop fills an empty run with what starts next, and reports whether anything may start. It checks
// every limit before it charges any, so no token or slot is taken for a task that stays.
func (q *Queue[V, K]) Pop(r *Run[V, K]) bool {
	k := q.nextKey()
	if k == nil || !q.HasWorker() || q.poolStartTime() > q.now {
		return false
	}
	if (q.breaker.open || k.isBroken()) && q.popUntried(r, k) {
		return true
	}
	q.beginRun(r, k)

	if q.rules.BatchSize == 0 {
		q.addToRun(r, q.nextReady(k, 1))
	} else {
		q.fillBatch(r, k)
	}
	if q.rules.WeightRate.IsLimited() {
		q.chargeBudget(r)
	}

	// The key has had its turn. With no ready or blocked task it needs no set while it runs, but one that
	// was filling a batch has yet to leave timedKeys.
	k.turnLink.remove()
	if k.readyCount > 0 || k.firstBlocked != nil || k.waitLink.set == &q.timedKeys {
		q.reindex(k)
	}
	return true
}

// fillBatch gives r the first ready task of k whatever it weighs, and then as many more as fit.
func (q *Queue[V, K]) fillBatch(r *Run[V, K], k *KeyQueue[V, K]) {
	weightLeft := q.rules.BatchWeight
	for r.Size < q.rules.BatchSize && k.readyCount > 0 {
		if r.Size > 0 && k.ready.first().Weight > weightLeft {
			return
		}
		t := q.nextReady(k, q.rules.BatchSize-r.Size)
		weightLeft -= t.Weight
		q.addToRun(r, t)
	}
}

// beginRun charges the limits of the pool and of k for one run.
func (q *Queue[V, K]) beginRun(r *Run[V, K], k *KeyQueue[V, K]) {
	if q.rules.Rate.IsLimited() {
		q.bucket.take(q.rules.Rate, q.now)
	}
	if k.limits.Rate.IsLimited() {
		q.takeKeyToken(k)
	}
	q.runs++
	k.runs++
	q.alarm = instant.Never
	r.keyQueue = k
	r.resumeCount = k.resumeCount
	r.charged = 0
	if q.rules.hasBreaker() {
		q.beginBehindBreakers(r)
	}
}

// addToRun makes a ready task active. The caller must reindex its key.
func (q *Queue[V, K]) addToRun(r *Run[V, K], t *Task[V, K]) {
	t.link.remove()
	q.uncountReady(t)
	q.releaseSlot(t)
	t.state = active
	q.active += t.Size()
	if t.Periodic {
		q.activePeriodic++
		t.keyQueue.slots++
	}
	if g := t.Group; g != nil && q.rules.JoinsRunning {
		g.running = t
		q.reindexGroup(g)
	}
	r.Size += t.Size()
	r.Tasks = append(r.Tasks, t)
}

// poolStartTime returns when the rules of the whole pool allow a start, given a worker. It is Never if time
// alone will not do.
func (q *Queue[V, K]) poolStartTime() time.Duration {
	if q.paused || q.closed {
		return instant.Never
	}
	if q.bucket.tokens > 0 && q.budget.tokens >= 0 && !q.breaker.open {
		return 0
	}
	return max(q.bucket.nextToken(q.rules.Rate), q.budget.outOfDebtAt(q.rules.WeightRate), q.breaker.earliestStart(q.rules.Breaker))
}

// Done ends an active task.
func (q *Queue[V, K]) Done(t *Task[V, K]) {
	q.deactivate(t)
	q.weight -= t.Weight
}

func (q *Queue[V, K]) deactivate(t *Task[V, K]) {
	if t.Group != nil {
		q.Seal(t)
	}
	t.state = outside
	q.active -= t.Size()
	if t.Periodic {
		q.activePeriodic--
		t.keyQueue.slots--
	}
}

// Again makes an active task back off until due, for a retry. If a task that it merges with has
// arrived meanwhile, that one leaves the queue and is returned.
func (q *Queue[V, K]) Again(t *Task[V, K], due time.Duration) (merged *Task[V, K]) {
	q.deactivate(t)
	if t.Group != nil && t.Group.waiting != nil {
		merged = t.Group.waiting
		q.dequeue(merged)
		q.weight -= merged.Weight
	}
	t.Due = due
	t.retry = true
	q.enqueue(t)
	q.reindex(t.keyQueue)
	return merged
}

// Rearm makes an active task wait for its next period, as a new arrival.
func (q *Queue[V, K]) Rearm(t *Task[V, K], due time.Duration) {
	q.deactivate(t)
	t.Due = due
	t.retry = false
	q.enqueue(t)
	q.reindex(t.keyQueue)
}

// Refund gives back the tokens and the weight of a run that never began.
func (q *Queue[V, K]) Refund(r *Run[V, K]) {
	q.bucket.refund(q.rules.Rate, q.now)
	r.keyQueue.bucket.refund(r.keyQueue.limits.Rate, q.now)
	q.budget.spend(q.rules.WeightRate, q.now, -r.charged)
}

// End frees the worker of r, and empties r for the next Pop.
func (q *Queue[V, K]) End(r *Run[V, K]) {
	k := r.keyQueue
	q.runs--
	k.runs--
	// The end of a run changes nothing for a key that can start another already.
	if k.turnLink.set != &q.runnableKeys || k.firstBlocked != nil {
		q.reindex(k)
	}
	if len(r.Tasks) == 1 {
		r.Tasks[0] = nil // faster than clear, which is a call
	} else {
		clear(r.Tasks)
	}
	r.Tasks = r.Tasks[:0]
	r.Size = 0
	r.keyQueue = nil
}
