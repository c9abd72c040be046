package flowqueue

import "math"

// A bundle is one Task that stands for several, which came in a row for the same batch. It saves each
// of the later ones its own Task, and all steps but one. Its owner keeps them, and the queue has it
// take them apart wherever they are not to share their fate. The Weight of a bundle is that of all.

// Size returns how many tasks t stands for.
func (t *Task[V, K]) Size() int { return 1 + t.followers }

// AddToBundle admits a newcomer as part of the last task of its key, and returns that. It does so only
// where Offer would, and where that lets nothing start; otherwise it returns nil. It needs no Advance.
func (q *Queue[V, K]) AddToBundle(key K, weight int64) *Task[V, K] {
	l, r := &q.only, &q.rules
	if q.lanes != nil {
		if l = q.lanes.get(key); l == nil {
			return nil
		}
	}
	if l.line.tail == nil || len(l.line.heap) > 0 || q.blocked > 0 || r.BatchWeight < math.MaxInt64 ||
		q.waiting+1 >= r.Capacity || l.slots+1 >= r.KeyCapacity || weight >= r.WeightLimit-q.weight {
		return nil
	}
	// The first and the last of a batch go the long way.
	t, place := l.line.tail.owner, l.ready
	if place >= r.BatchSize {
		place %= r.BatchSize
	}
	if !t.MayBundle || t.retry || place == 0 || place == r.BatchSize-1 {
		return nil
	}
	t.followers++
	t.Weight += weight
	l.ready++
	l.slots++
	l.lineWeight += weight
	q.waiting++
	q.weight += weight
	q.serial++ // for when it is taken apart
	return t
}

// takeApart appends the followers of t to tasks, as tasks of their own in its state.
func (q *Queue[V, K]) takeApart(tasks []*Task[V, K], t *Task[V, K]) []*Task[V, K] {
	if t.followers == 0 {
		return tasks
	}
	first := len(tasks)
	for i := range t.followers {
		follower := q.NewTask()
		follower.Key, follower.lane, follower.state, follower.serial = t.Key, t.lane, t.state, t.serial+uint64(i+1)
		tasks = append(tasks, follower)
	}
	q.Unbundle(t, tasks[first:])
	for _, follower := range tasks[first:] {
		t.Weight -= follower.Weight
	}
	t.followers = 0
	return tasks
}

// firstUpTo returns the first task in the line of l, if any, which stands for no more than most.
func (q *Queue[V, K]) firstUpTo(l *lane[V, K], most int) *Task[V, K] {
	t := l.line.first()
	if t != nil && t.followers > 0 && (t.Size() > most || q.rules.BatchWeight < math.MaxInt64) {
		for _, follower := range q.takeApart(nil, t) {
			l.line.insert(&follower.place, follower, follower.rankInLine(), follower.serial)
		}
	}
	return t
}

// TakeApart leaves r with no bundle. That must come before Again.
func (q *Queue[V, K]) TakeApart(r *Run[V, K]) {
	tasks := make([]*Task[V, K], 0, r.Size)
	for _, t := range r.Tasks {
		tasks = q.takeApart(append(tasks, t), t)
	}
	r.Tasks = tasks
}
