package flowqueue

import (
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
)

// Run is one call of a handler: a task or a batch, which has a worker from Pop to End.
// In between, each of its tasks goes to Done, Again or Rearm.
type Run[V, K any] struct {
	Tasks   []*Task[V, K]
	Size    int // how many they stood for at Pop
	lane    *lane[V, K]
	resumes uint64 // of the lane, at Pop
}

// Resumed reports whether ResumeKey has been called for the key of r since Pop.
func (r *Run[V, K]) Resumed() bool { return r.lane.resumes != r.resumes }

// Pop fills an empty run with what starts next, if anything may. It checks every condition before
// it charges any, so no token or slot is taken for a task that stays.
func (q *Queue[V, K]) Pop(r *Run[V, K]) bool {
	l := q.nextLane()
	if l == nil || !q.mayStart() {
		return false
	}
	q.forgiveKey(l)
	q.bucket.take(q.rules.Rate, q.now)
	l.bucket.take(q.rules.KeyRate, q.now)
	q.runs++
	l.runs++
	q.alarm, r.lane, r.resumes = instant.Never, l, l.resumes
	for t, room := q.firstUpTo(l, q.rules.BatchSize), q.rules.BatchWeight; ; {
		q.leave(t)
		t.state = active
		q.active += t.Size()
		r.Size += t.Size()
		if t.Periodic {
			q.repeating++
			l.slots++
		}
		if r.Tasks = append(r.Tasks, t); r.Size >= q.rules.BatchSize {
			break
		}
		room -= t.Weight
		if t = q.firstUpTo(l, q.rules.BatchSize-r.Size); t == nil || t.Weight > room {
			break
		}
	}
	// A running lane with nothing that waits belongs nowhere.
	if l.turn.remove(); l.ready > 0 || l.firstBlocked != nil || l.wake.in != nil {
		q.refile(l)
	}
	return true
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
		q.repeating--
		t.lane.slots--
	}
}

// Again makes an active task back off until due. If another has arrived that it merges with, that
// one leaves the queue and is returned.
func (q *Queue[V, K]) Again(t *Task[V, K], due time.Duration) (absorbed *Task[V, K]) {
	q.deactivate(t)
	if absorbed = t.mergesWith(); absorbed != nil {
		q.leave(absorbed)
	}
	t.Due, t.retry = due, true
	q.enter(t)
	return absorbed
}

// Rearm makes an active task wait for its next period, as a new arrival.
func (q *Queue[V, K]) Rearm(t *Task[V, K], due time.Duration) {
	q.deactivate(t)
	t.Due, t.retry = due, false
	q.enter(t)
}

// Refund gives back the tokens of a run that never began.
func (q *Queue[V, K]) Refund(r *Run[V, K]) {
	q.bucket.refund(q.rules.Rate, q.now)
	r.lane.bucket.refund(q.rules.KeyRate, q.now)
}

// End frees the worker of r, and empties it.
func (q *Queue[V, K]) End(r *Run[V, K]) {
	q.runs--
	r.lane.runs--
	q.refile(r.lane)
	for i := range r.Tasks {
		r.Tasks[i] = nil
	}
	r.Tasks, r.Size, r.lane = r.Tasks[:0], 0, nil
}
