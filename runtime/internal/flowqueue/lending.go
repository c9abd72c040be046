package flowqueue

import "time"

// A run may wait for another task of the same queue. It is suspended from Suspend to Resume, and in
// between it may lend its worker. Where a key has several runs at a time, it lends its share of the key too.

// Suspend notes that r begins to wait.
func (q *Queue[V, K]) Suspend(r *Run[V, K]) {
	r.lendsKey = q.byKey != nil && r.keyQueue.limits.Concurrency > 1
	r.keyQueue.suspended++
}

// ShareKeyWith lets a run that has just been suspended lend its share of the key, if it waits for t and
// that has the same key. They may both have started before KeyConcurrency fell to 1, and t may need a retry.
func (q *Queue[V, K]) ShareKeyWith(r *Run[V, K], t *Task[V, K]) {
	if q.byKey != nil && t.keyQueue == r.keyQueue {
		r.lendsKey = true
	}
}

// Lend stops counting a suspended run towards the limits, until Reclaim.
func (q *Queue[V, K]) Lend(r *Run[V, K]) { q.addLent(r, 1) }

// Reclaim undoes Lend, even if that takes the runs beyond a limit.
func (q *Queue[V, K]) Reclaim(r *Run[V, K]) { q.addLent(r, -1) }

func (q *Queue[V, K]) addLent(r *Run[V, K], change int) {
	q.lent += change
	q.forgetAlarm()
	if r.lendsKey {
		r.keyQueue.lent += int32(change)
		q.reindex(r.keyQueue)
	}
}

// MayResume reports whether the key of a suspended run allows it to go on.
func (q *Queue[V, K]) MayResume(r *Run[V, K]) bool {
	k := r.keyQueue
	return !r.lendsKey || k.runs-int(k.suspended) < k.limits.Concurrency
}

// Resume undoes Suspend.
func (q *Queue[V, K]) Resume(r *Run[V, K]) { r.keyQueue.suspended-- }

// HoldsKeyOf reports whether t is waiting, and cannot start before r has ended.
func (q *Queue[V, K]) HoldsKeyOf(r *Run[V, K], t *Task[V, K]) bool {
	return r.keyQueue.limits.Concurrency == 1 && t.Waiting() && t.keyQueue == r.keyQueue
}

// StartTime returns when PopTask can start the waiting task t, or Never if time alone will not do.
func (q *Queue[V, K]) StartTime(t *Task[V, K]) time.Duration {
	start := max(q.poolStartTime(), q.earliestStart(t.keyQueue))
	if t.state != ready {
		start = max(start, t.Due)
	}
	return start
}

// PopTask is Pop for one waiting task, which needs no free worker and goes ahead of all others. The
// queue must have neither keys nor batches.
func (q *Queue[V, K]) PopTask(r *Run[V, K], t *Task[V, K]) bool {
	if t.state != ready || q.StartTime(t) > q.now {
		return false
	}
	k := t.keyQueue
	q.beginRun(r, k)
	q.addToRun(r, t)
	q.chargeBudget(r)
	q.reindex(k)
	return true
}
