package flowqueue

// MergeGroup is the tasks that may merge with each other. Under Rules.Coalesce each key has one. Otherwise
// the owner may give a task one, which must be shared only by tasks of one key.
type MergeGroup[V, K any] struct {
	waiting *Task[V, K] // its one waiting task
	running *Task[V, K] // under Rules.JoinsRunning, the active task that takes newcomers
	// Its blocked tasks form a list, by arrival.
	firstBlocked, lastBlocked *Waiter[V, K]
}

// target returns the task that a newcomer merges with, or nil. g may be nil.
func (g *MergeGroup[V, K]) target() *Task[V, K] {
	switch {
	case g == nil:
		return nil
	case g.running != nil:
		return g.running
	default:
		return g.waiting
	}
}

// Waiting returns the waiting task of g, or nil. g may be nil.
func (g *MergeGroup[V, K]) Waiting() *Task[V, K] {
	if g == nil {
		return nil
	}
	return g.waiting
}

// Seal keeps any more tasks from merging with t. One that is waiting leaves its group for good.
func (q *Queue[V, K]) Seal(t *Task[V, K]) {
	g := t.Group
	switch {
	case g == nil:
	case g.running == t:
		g.running = nil
		q.reindexGroup(g)
	case g.waiting == t:
		g.waiting = nil
		t.Group = nil
		q.reindexGroup(g)
	}
}

// MayReweigh reports whether a waiting task may have another weight. To become heavier it needs room,
// and no task may be blocked, since those go first.
func (q *Queue[V, K]) MayReweigh(t *Task[V, K], weight int64) bool {
	if weight <= t.Weight {
		return true
	}
	return q.blocked == 0 && weight-t.Weight <= q.rules.WeightLimit-q.weight
}

// Reweigh gives a waiting task another weight, whatever the limit. It is for a merge that replaces the task's value.
func (q *Queue[V, K]) Reweigh(t *Task[V, K], weight int64) {
	change := weight - t.Weight
	if change == 0 {
		return
	}
	t.Weight = weight
	q.weight += change
	if t.state == ready {
		t.keyQueue.readyWeight += change
		q.reindex(t.keyQueue)
	}
}

// reindexGroup follows a change of the target or the first blocked task of g.
func (q *Queue[V, K]) reindexGroup(g *MergeGroup[V, K]) {
	w := g.firstBlocked
	if w == nil {
		return
	}
	if g.target() == nil {
		w.mergeLink.remove()
	} else {
		w.moveLink(&w.mergeLink, &q.mergingWaiters)
	}
}

// blockInGroup adds w to the blocked tasks of g.
func (q *Queue[V, K]) blockInGroup(g *MergeGroup[V, K], w *Waiter[V, K]) {
	w.prevInGroup = g.lastBlocked
	if w.prevInGroup == nil {
		g.firstBlocked = w
	} else {
		w.prevInGroup.nextInGroup = w
	}
	g.lastBlocked = w
	q.reindexGroup(g)
}

// removeFromGroup undoes blockInGroup.
func (q *Queue[V, K]) removeFromGroup(g *MergeGroup[V, K], w *Waiter[V, K]) {
	if w.prevInGroup == nil {
		g.firstBlocked = w.nextInGroup
	} else {
		w.prevInGroup.nextInGroup = w.nextInGroup
	}
	if w.nextInGroup == nil {
		g.lastBlocked = w.prevInGroup
	} else {
		w.nextInGroup.prevInGroup = w.prevInGroup
	}
	w.prevInGroup, w.nextInGroup = nil, nil
	w.mergeLink.remove()
	q.reindexGroup(g)
}
