package flowqueue

// Purge and TakeBack work in steps, between which the queue may be used, so that its owner need not
// hold a lock throughout. A step returns the task that it has removed, if any, and whether to call
// it again.

// Purge says what a shutdown does to the tasks that are not ready.
type Purge[V, K any] struct {
	Periodic bool // the periodic tasks are removed, ready ones too
	Delayed  bool // the others that are not yet due for their first run are removed
	// Backoff decides for each remaining task that backs off. If it is nil, they all keep waiting.
	Backoff func(*Task[V, K]) BackoffEnd
}

// BackoffEnd is what a Purge does to a task that backs off.
type BackoffEnd uint8

// The ways for a back-off to end.
const (
	KeepWaiting BackoffEnd = iota
	EndNow                 // the task is ready at once
	GiveUp                 // the task is removed
)

// Purge begins to carry out p. From now on none of the tasks that it removes starts.
func (q *Queue[V, K]) Purge(p Purge[V, K]) (step func() (*Task[V, K], bool)) {
	q.purges++ // this moves all the timed tasks to the backlog
	q.purgesPeriodic = p.Periodic
	if p.Periodic && q.readyPeriodic > 0 {
		q.moveReadyPeriodicToBacklog()
	}
	return func() (*Task[V, K], bool) {
		t := q.stopBacklog().first()
		if t == nil {
			return nil, false
		}
		switch p.decide(t) {
		case GiveUp:
			q.Remove(t)
			return t, true
		case EndNow:
			q.endBackoff(t)
			q.reindex(t.keyQueue)
		default:
			t.link.move(q.timedTasks(), t, t.Due, t.serial)
		}
		return nil, true
	}
}

// decide returns what the purge does to a task of the backlog, whether or not that is backing off.
func (p Purge[V, K]) decide(t *Task[V, K]) BackoffEnd {
	switch {
	case t.Periodic && p.Periodic:
		return GiveUp
	case !t.Periodic && p.Delayed && t.state == delayed:
		return GiveUp
	case t.state == backingOff && p.Backoff != nil:
		return p.Backoff(t)
	default:
		return KeepWaiting
	}
}

// moveReadyPeriodicToBacklog keeps the ready periodic tasks from starting before a step removes them.
func (q *Queue[V, K]) moveReadyPeriodicToBacklog() {
	var tasks []*Task[V, K]
	q.Walk(func(t *Task[V, K]) bool {
		if t.Periodic && t.state == ready {
			tasks = append(tasks, t)
		}
		return len(tasks) < q.readyPeriodic
	})
	for _, t := range tasks {
		q.detach(t)
		t.state = delayed
		q.delayed++
		q.stopBacklog().insert(&t.link, t, t.Due, t.serial)
		q.reindex(t.keyQueue)
	}
}

// TakeBack is a step in emptying a queue that has no blocked task and no Purge under way. The tasks
// of each key come in the order in which they would have run. From the first call on, none starts.
func (q *Queue[V, K]) TakeBack() (t *Task[V, K], more bool) {
	q.closed = true
	// The first steps remove nothing. They put each retry ahead of its key's ready tasks, and leave
	// the delayed tasks for last.
	t = q.timedTasks().first()
	if t != nil {
		if t.state == delayed {
			t.link.move(q.stopBacklog(), t, t.Due, t.serial)
		} else {
			q.detach(t)
			q.insertReady(t)
			q.reindex(t.keyQueue)
		}
		return nil, true
	}
	t = q.nextToTakeBack()
	if t == nil {
		return nil, false
	}
	q.Remove(t)
	return t, true
}

// nextToTakeBack returns a ready task if there is one, or else the first of the backlog, or nil.
func (q *Queue[V, K]) nextToTakeBack() *Task[V, K] {
	keySets := []*sorted[KeyQueue[V, K]]{&q.runnableKeys, &q.fillingKeys, &q.timedKeys, &q.stalledKeys}
	for _, keys := range keySets {
		if k := keys.first(); k != nil {
			return q.nextReady(k, 1)
		}
	}
	return q.stopBacklog().first()
}
