package flowqueue

import "github.com/poolgen/poolgen/runtime/internal/instant"

// Offer admits t, unless there is no room for it or a blocked task goes first. It returns the
// task that now stands for t: t itself, the one that it has merged with, or nil.
// A task that was admitted only because it can start at once is the next that Pop yields.
func (q *Queue[V, K]) Offer(t *Task[V, K]) *Task[V, K] {
	k := q.attach(t)
	var admitted *Task[V, K]
	switch {
	case t.Group.target() != nil:
		admitted = q.admit(t) // merging takes no room, so it delays no blocked task
	case q.blocked > 0 && !q.mayPassBlocked(k):
		// A blocked task goes first.
	case q.fits(t):
		admitted = q.admit(t)
	}
	q.reindex(k)
	return admitted
}

// Exceed is Offer for a task that is admitted whether or not there is room.
func (q *Queue[V, K]) Exceed(t *Task[V, K]) *Task[V, K] {
	k := q.attach(t)
	admitted := q.admit(t)
	q.reindex(k)
	return admitted
}

// attach gives a new task its key, which it returns. The caller must reindex the key.
func (q *Queue[V, K]) attach(t *Task[V, K]) *KeyQueue[V, K] {
	k := q.findOrAddKey(t.Key)
	q.attachTo(k, t)
	return k
}

// attachTo gives a new task its key, and that key's MergeGroup.
func (q *Queue[V, K]) attachTo(k *KeyQueue[V, K], t *Task[V, K]) {
	t.keyQueue = k
	if q.rules.Coalesce && !t.Periodic {
		t.Group = &k.merges
	}
}

// admit enqueues t, or merges it into an earlier task. It returns the task that stands for t.
func (q *Queue[V, K]) admit(t *Task[V, K]) *Task[V, K] {
	t.Due = max(t.Due, q.now)
	earlier := t.Group.target()
	if earlier == nil {
		q.weight += t.Weight
		q.enqueue(t)
		return t
	}
	// The merged task is due at the sooner of the two times, but a back-off is never cut short.
	if earlier.state == delayed && t.Due < earlier.Due {
		q.detach(earlier)
		earlier.Due = t.Due
		q.insertByDue(earlier)
	}
	return earlier
}

// fits reports whether there is room for t, without regard to the blocked tasks.
func (q *Queue[V, K]) fits(t *Task[V, K]) bool {
	if !q.weightFits(t) {
		return false
	}
	hasSlots := q.hasSlot() && q.hasKeySlot(t.keyQueue)
	return hasSlots || q.startsAtOnce(t.keyQueue)
}

func (q *Queue[V, K]) weightFits(t *Task[V, K]) bool { return t.Weight <= q.rules.WeightLimit-q.weight }

func (q *Queue[V, K]) hasSlot() bool { return q.waiting+q.activePeriodic < q.rules.Capacity }

func (q *Queue[V, K]) hasKeySlot(k *KeyQueue[V, K]) bool { return k.slots < k.limits.Capacity }

// startsAtOnce reports whether a new task of k would go straight to a worker, and so needs no slot.
func (q *Queue[V, K]) startsAtOnce(k *KeyQueue[V, K]) bool {
	return k.ready.len == 0 && q.earliestStart(k) <= q.now && q.admitsToWorker()
}

// admitsToWorker reports whether the pool would give a new task straight to a worker, if the
// limits of its key allowed that.
func (q *Queue[V, K]) admitsToWorker() bool {
	if q.rules.Scheduled || q.rules.BatchSize > 0 {
		return false
	}
	if q.runnableKeys.len > 0 || !q.HasWorker() || q.poolStartTime() > q.now {
		return false
	}
	// Retries are never refused, so only this bound on all tasks together keeps them from piling up.
	return q.active+q.waiting-q.rules.Workers < q.rules.Capacity
}

// The methods below are fast paths, which save the owner some steps for the most common new tasks. Like
// BundleTarget, MergeTarget and Append take the answer of Find, which may be nil, so that the owner can try them
// all with one lookup.

// MergeTarget returns the waiting task that a new task of k which is due now would merge with, if
// merging would leave the queue as it is. Otherwise it returns nil, as it always does unless the tasks merge
// by key. It needs no Advance.
func (k *KeyQueue[V, K]) MergeTarget() *Task[V, K] {
	if k == nil || k.merges.waiting == nil || k.merges.waiting.state == delayed {
		return nil
	}
	return k.merges.waiting
}

// MayAppend reports whether a new task would only join the end of its key's tasks: no worker is free, nobody
// is blocked, the pool has a slot, and the time has no bearing on the order.
func (q *Queue[V, K]) MayAppend() bool {
	if q.HasWorker() || q.blocked > 0 || !q.hasSlot() {
		return false
	}
	return !q.timeOrdersTasks && q.timedTasks().len+q.timedKeys.len == 0
}

// Append admits t, as Offer would after an Advance, and reports whether its key and its weight allowed that.
// Call it only if MayAppend holds.
func (q *Queue[V, K]) Append(k *KeyQueue[V, K], t *Task[V, K]) bool {
	if !q.weightFits(t) {
		return false
	}
	if k == nil {
		k = q.addKey(t.Key)
	}
	q.attachTo(k, t)
	start := q.earliestStart(k)
	waitsForTime := start > q.now && start < instant.Never
	if t.Group.target() != nil || !q.hasKeySlot(k) || waitsForTime {
		return false // none of these holds for a key that was just added, so k needs no reindex
	}
	t.Due = q.now
	q.weight += t.Weight
	q.takeSlot(t)
	q.insertReady(t)
	// Without batches, only the first ready task changes which sets a key is in.
	if k.readyCount == 1 {
		q.indexByStart(k, start)
	}
	return true
}

// Settled reports whether Pop and Unblock would fail, and the last NextDue still comes in time.
func (q *Queue[V, K]) Settled() bool {
	if q.alarm == instant.Never || q.blocked > 0 || q.nextKey() != nil {
		return false
	}
	return min(q.timedTasks().firstRank(), q.timedKeys.firstRank()) >= q.alarm
}
