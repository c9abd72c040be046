package flowqueue

import "math"

// A bundle is one Task that stands for several, which came in a row for the same batch. The later ones,
// its followers, need no Task of their own and cost the queue one step each. The owner stores them.
// Wherever the tasks of a bundle may have different outcomes, the queue takes it apart and calls
// Unbundle. The Weight of a bundle is that of all its tasks.

// Size returns how many tasks t stands for.
func (t *Task[V, K]) Size() int { return 1 + t.followers }

// AddToBundle admits a new task as a follower of the last ready task of its key, and returns that task.
// It does so only where Offer would admit it, and where that lets nothing start. Otherwise it returns
// nil. It needs no Advance.
func (q *Queue[V, K]) AddToBundle(key K, weight int64) *Task[V, K] {
	k := &q.single
	if q.byKey != nil {
		k = q.byKey.get(key)
		if k == nil {
			return nil
		}
	}
	// The tail of the list is sure to be the last ready task only while the heap is empty.
	if k.ready.tail == nil || len(k.ready.heap) > 0 {
		return nil
	}
	rules := &q.rules
	if q.blocked > 0 || rules.BatchWeight < math.MaxInt64 {
		return nil
	}
	// A task that reaches a limit may let a batch start, so it is left to Offer.
	if q.waiting+1 >= rules.Capacity || k.slots+1 >= k.limits.Capacity || weight >= rules.WeightLimit-q.weight {
		return nil
	}
	t := k.ready.tail.owner
	if !t.MayBundle || t.retry {
		return nil
	}
	// The first task of a batch begins a new bundle, and the last lets the batch start.
	indexInBatch := k.readyCount
	if indexInBatch >= rules.BatchSize { // saves a division in the common case
		indexInBatch %= rules.BatchSize
	}
	if indexInBatch == 0 || indexInBatch == rules.BatchSize-1 {
		return nil
	}
	t.followers++
	t.Weight += weight
	k.readyCount++
	k.slots++
	k.readyWeight += weight
	q.waiting++
	q.weight += weight
	q.serial++ // reserves a serial, which the follower gets if the bundle is taken apart
	return t
}

// splitBundle makes each follower of t a task of its own, in the same state as t, and appends it to tasks.
func (q *Queue[V, K]) splitBundle(tasks []*Task[V, K], t *Task[V, K]) []*Task[V, K] {
	if t.followers == 0 {
		return tasks
	}
	first := len(tasks)
	for i := range t.followers {
		follower := q.NewTask()
		follower.Key = t.Key
		follower.keyQueue = t.keyQueue
		follower.state = t.state
		follower.serial = t.serial + uint64(i+1)
		tasks = append(tasks, follower)
	}
	q.Unbundle(t, tasks[first:])
	for _, follower := range tasks[first:] {
		t.Weight -= follower.Weight
	}
	t.followers = 0
	return tasks
}

// firstReady returns the first ready task of k, or nil. If that is a bundle of more than maxSize tasks,
// or if batches are limited by weight, it takes the bundle apart first.
func (q *Queue[V, K]) firstReady(k *keyQueue[V, K], maxSize int) *Task[V, K] {
	t := k.ready.first()
	if t != nil && t.followers > 0 && (t.Size() > maxSize || q.rules.BatchWeight < math.MaxInt64) {
		for _, follower := range q.splitBundle(nil, t) {
			k.ready.insert(&follower.link, follower, follower.readyRank(), follower.serial)
		}
	}
	return t
}

// TakeApart replaces each bundle in r with its tasks. Call it before giving any of them to Again.
func (q *Queue[V, K]) TakeApart(r *Run[V, K]) {
	tasks := make([]*Task[V, K], 0, r.Size)
	for _, t := range r.Tasks {
		tasks = append(tasks, t)
		tasks = q.splitBundle(tasks, t)
	}
	r.Tasks = tasks
}
