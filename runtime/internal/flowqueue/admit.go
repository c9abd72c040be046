package flowqueue

import "github.com/poolgen/poolgen/runtime/internal/instant"

// Offer admits t, unless there is no room for it or a blocked task goes first. It returns the
// task that now stands for t: t itself, the waiting one that it has merged with, or nil.
// A task that was admitted only because it can start at once is the next that Pop yields.
func (q *Queue[V, K]) Offer(t *Task[V, K]) *Task[V, K] {
	l := q.laneOf(t.Key)
	t.lane = l
	var admitted *Task[V, K]
	if t.mergesWith() != nil || (q.blocked == 0 || q.mayPass(l)) && q.fits(t) {
		admitted = q.admit(t)
	}
	q.refile(l)
	return admitted
}

// mergesWith returns the waiting task that t merges with, or nil.
func (t *Task[V, K]) mergesWith() *Task[V, K] {
	if t.Periodic {
		return nil
	}
	return t.lane.mergeable
}

func (q *Queue[V, K]) admit(t *Task[V, K]) *Task[V, K] {
	t.Due = max(t.Due, q.now)
	earlier := t.mergesWith()
	if earlier == nil {
		q.weight += t.Weight
		q.enter(t)
		return t
	}
	if earlier.state == delayed && t.Due < earlier.Due {
		q.unfile(earlier)
		earlier.Due = t.Due
		q.file(earlier)
	}
	return earlier
}

// fits reports whether there is room for t, whoever else waits for that.
func (q *Queue[V, K]) fits(t *Task[V, K]) bool {
	return q.bears(t) && (q.hasSlot() && q.hasKeySlot(t.lane) || q.startsAtOnce(t.lane))
}

func (q *Queue[V, K]) bears(t *Task[V, K]) bool      { return t.Weight <= q.rules.WeightLimit-q.weight }
func (q *Queue[V, K]) hasSlot() bool                 { return q.waiting+q.repeating < q.rules.Capacity }
func (q *Queue[V, K]) hasKeySlot(l *lane[V, K]) bool { return l.slots < q.rules.KeyCapacity }

// startsAtOnce reports whether a newcomer to l needs no slot.
func (q *Queue[V, K]) startsAtOnce(l *lane[V, K]) bool {
	return l.line.len == 0 && q.opensAt(l) <= q.now && q.admitsToWorker()
}

// admitsToWorker is the part of startsAtOnce that holds for all keys alike. The bound on active
// and waiting tasks together is what keeps retries, which are never refused, from piling up.
func (q *Queue[V, K]) admitsToWorker() bool {
	return !q.rules.Scheduled && q.rules.BatchSize == 0 && q.turns.len == 0 && q.mayStart() &&
		q.active+q.waiting-q.rules.Workers < q.rules.Capacity
}

// The rest spares the most common newcomers some of the owner's steps.

// MergeTarget returns the waiting task that a newcomer which is due now would merge with, if that
// leaves the queue as it is. It needs no Advance.
func (q *Queue[V, K]) MergeTarget(key K) *Task[V, K] {
	if l := q.lanes.get(key); l != nil && l.mergeable != nil && l.mergeable.state != delayed {
		return l.mergeable
	}
	return nil
}

// Append admits t, as Offer would after an Advance, and reports whether it did. It does so only
// where the time has no bearing, and no worker is free.
func (q *Queue[V, K]) Append(t *Task[V, K]) bool {
	if q.HasWorker() || q.blocked > 0 || !q.hasSlot() || !q.bears(t) ||
		q.rules.Scheduled || q.rules.BatchSize > 0 || q.timed().len+q.wakes.len > 0 {
		return false
	}
	l := q.laneOf(t.Key)
	opens := q.opensAt(l)
	if l.mergeable != nil || !q.hasKeySlot(l) || opens > q.now && opens < instant.Never {
		return false // and l is no new lane, which would need refiling
	}
	t.lane, t.Due = l, q.now
	q.weight += t.Weight
	if q.enter(t); l.ready == 1 { // since the length of a line has no bearing here
		q.refile(l)
	}
	return true
}

// Settled reports whether Pop and Unblock would fail, and the last NextDue still comes in time.
func (q *Queue[V, K]) Settled() bool {
	return q.alarm != instant.Never && q.blocked == 0 && q.nextLane() == nil && min(q.timed().firstRank(), q.wakes.firstRank()) >= q.alarm
}
