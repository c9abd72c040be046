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

	keyQueue    *keyQueue[V, K]
	resumeCount uint32 // that of the key, at Pop
	lendsKey    bool   // while it is suspended, it does not count among the runs of its key
}

// Resumed reports whether ResumeKey has been called for the key of r since Pop.
func (r *Run[V, K]) Resumed() bool { return r.keyQueue.resumeCount != r.resumeCount }

// Pop fills an empty run with what starts next, and reports whether anything may start. It checks
// every limit before it charges any, so no token or slot is taken for a task that stays.
func (q *Queue[V, K]) Pop(r *Run[V, K]) bool {
	k := q.nextKey()
	if k == nil || !q.mayStart() {
		return false
	}
	q.beginRun(r, k)

	// The first task is taken whatever it weighs. Without batches BatchSize is 0, so it is the only one.
	t := q.firstReady(k, q.rules.BatchSize)
	weightLeft := q.rules.BatchWeight
	for {
		q.addToRun(r, t)
		if r.Size >= q.rules.BatchSize {
			break
		}
		weightLeft -= t.Weight
		t = q.firstReady(k, q.rules.BatchSize-r.Size)
		if t == nil || t.Weight > weightLeft {
			break
		}
	}

	// The key has had its turn. With no ready or blocked task it belongs in no set while it
	// runs, so the common case needs no reindex.
	k.turnLink.remove()
	if k.readyCount > 0 || k.firstBlocked != nil || k.waitLink.set != nil {
		q.reindex(k)
	}
	return true
}

// beginRun charges the limits of the pool and of k for one run.
func (q *Queue[V, K]) beginRun(r *Run[V, K], k *keyQueue[V, K]) {
	q.creditKeyLateness(k)
	q.bucket.take(q.rules.Rate, q.now)
	k.bucket.take(q.rules.KeyRate, q.now)
	q.runs++
	k.runs++
	q.alarm = instant.Never
	r.keyQueue = k
	r.resumeCount = k.resumeCount
}

// addToRun makes a ready task active. The caller must reindex its key.
func (q *Queue[V, K]) addToRun(r *Run[V, K], t *Task[V, K]) {
	q.dequeue(t)
	t.state = active
	q.active += t.Size()
	if t.Periodic {
		q.activePeriodic++
		t.keyQueue.slots++
	}
	r.Size += t.Size()
	r.Tasks = append(r.Tasks, t)
}

// mayStart reports whether the rules of the whole pool allow a start.
func (q *Queue[V, K]) mayStart() bool {
	return q.HasWorker() && !q.paused && !q.closed && q.bucket.nextToken(q.rules.Rate) <= q.now
}

// Done ends an active task.
func (q *Queue[V, K]) Done(t *Task[V, K]) {
	q.deactivate(t)
	q.weight -= t.Weight
}

func (q *Queue[V, K]) deactivate(t *Task[V, K]) {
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
	merged = t.mergesWith()
	if merged != nil {
		q.dequeue(merged)
	}
	t.Due = due
	t.retry = true
	q.enqueue(t)
	return merged
}

// Rearm makes an active task wait for its next period, as a new arrival.
func (q *Queue[V, K]) Rearm(t *Task[V, K], due time.Duration) {
	q.deactivate(t)
	t.Due = due
	t.retry = false
	q.enqueue(t)
}

// Refund gives back the tokens of a run that never began.
func (q *Queue[V, K]) Refund(r *Run[V, K]) {
	q.bucket.refund(q.rules.Rate, q.now)
	r.keyQueue.bucket.refund(q.rules.KeyRate, q.now)
}

// End frees the worker of r, and empties r for the next Pop.
func (q *Queue[V, K]) End(r *Run[V, K]) {
	q.runs--
	r.keyQueue.runs--
	q.reindex(r.keyQueue)
	for i := range r.Tasks {
		r.Tasks[i] = nil
	}
	r.Tasks = r.Tasks[:0]
	r.Size = 0
	r.keyQueue = nil
}
