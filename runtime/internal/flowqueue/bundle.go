package flowqueue

import "math"

// A bundle is one Task that stands for several, which came in a row for the same key. The later ones, its
// followers, need no Task of their own and cost the queue one step each. The owner stores them. The queue
// splits them off the front one by one, unless a whole bundle goes into one batch. The Weight of a bundle is
// that of all its tasks.

// Size returns how many tasks t stands for.
func (t *Task[V, K]) Size() int { return 1 + t.followers }

// BundleTarget returns the last ready task of k if that can take followers, and otherwise nil. k may be nil.
func (k *KeyQueue[V, K]) BundleTarget() *Task[V, K] {
	// The tail of the list is sure to be the last ready task only while the heap is empty.
	if k == nil || k.ready.tail == nil || len(k.ready.heap) > 0 {
		return nil
	}
	if t := k.ready.tail.owner; t.MayBundle && !t.retry {
		return t
	}
	return nil
}

// AddToBundle admits a new task as a follower of t, which is the BundleTarget of its key, and reports whether
// it did. It does so only where Offer would admit it, and where that lets nothing start. It needs no Advance.
func (q *Queue[V, K]) AddToBundle(t *Task[V, K], weight int64) bool {
	k, rules := t.keyQueue, &q.rules
	if q.blocked > 0 || rules.BatchWeight < math.MaxInt64 {
		return false
	}
	// A task that reaches a limit may let a batch start, and one beyond it must be refused. Both are left to Offer.
	if q.waiting+1 >= rules.Capacity || k.slots+1 >= k.limits.Capacity || weight >= rules.WeightLimit-q.weight {
		return false
	}
	if rules.BatchSize > 0 {
		indexInBatch := k.readyCount
		if indexInBatch >= rules.BatchSize { // saves a division in the common case
			indexInBatch %= rules.BatchSize
		}
		// The first task of a batch begins a new bundle, and the last lets the batch start.
		if indexInBatch == 0 || indexInBatch == rules.BatchSize-1 {
			return false
		}
	}
	t.followers++
	t.Weight += weight
	k.readyCount++
	k.slots++
	k.readyWeight += weight
	q.waiting++
	q.weight += weight
	q.serial++ // so that the serials which splitFirst counts up stay below that of the key's next entry
	return true
}

// splitFirst makes the first task of a bundle a Task of its own. That has the bundle's state, and still counts
// in all the totals, but is in no set. The rest of the bundle keeps its place.
func (q *Queue[V, K]) splitFirst(bundle *Task[V, K]) *Task[V, K] {
	first := q.NewTask()
	first.Key = bundle.Key
	first.keyQueue = bundle.keyQueue
	first.state = bundle.state
	first.serial = bundle.serial
	bundle.serial++
	bundle.followers--
	q.SplitBundle(bundle, first)
	bundle.Weight -= first.Weight
	return first
}

// nextReady returns the first ready task of k, which must have one. If that is a bundle of more than maxSize
// tasks, it returns only the first of them, which the caller must then take out of the queue.
func (q *Queue[V, K]) nextReady(k *KeyQueue[V, K], maxSize int) *Task[V, K] {
	t := k.ready.first()
	if t.Size() > maxSize {
		return q.splitFirst(t)
	}
	return t
}

// TakeApart replaces each bundle in r with its tasks. Call it before giving any of them to Again.
func (q *Queue[V, K]) TakeApart(r *Run[V, K]) {
	tasks := make([]*Task[V, K], 0, r.Size)
	for _, t := range r.Tasks {
		for t.followers > 0 {
			tasks = append(tasks, q.splitFirst(t))
		}
		tasks = append(tasks, t)
	}
	r.Tasks = tasks
}
