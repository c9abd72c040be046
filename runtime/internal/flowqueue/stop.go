package flowqueue

// The ways to stop go in steps, between which the queue may be used, so that its owner need not
// hold a lock throughout. A step returns a task that it has removed, or nil, and false at the end.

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
	q.swapped++
	q.purgesPeriodic = p.Periodic
	if p.Periodic && q.readyPeriodic > 0 {
		q.setAsidePeriodic()
	}
	return func() (*Task[V, K], bool) {
		t := q.aside().first()
		if t == nil {
			return nil, false
		}
		switch p.decide(t) {
		case GiveUp:
			q.Remove(t)
			return t, true
		case EndNow:
			q.endBackoff(t)
			q.refile(t.lane)
		default:
			t.place.move(q.timed(), t, t.Due, t.serial)
		}
		return nil, true
	}
}

func (p Purge[V, K]) decide(t *Task[V, K]) BackoffEnd {
	switch {
	case t.Periodic && p.Periodic, !t.Periodic && p.Delayed && t.state == delayed:
		return GiveUp
	case t.state == backingOff && p.Backoff != nil:
		return p.Backoff(t)
	default:
		return KeepWaiting
	}
}

func (q *Queue[V, K]) setAsidePeriodic() {
	var tasks []*Task[V, K]
	q.Walk(func(t *Task[V, K]) bool {
		if t.Periodic && t.state == ready {
			tasks = append(tasks, t)
		}
		return len(tasks) < q.readyPeriodic
	})
	for _, t := range tasks {
		q.unfile(t)
		t.state = delayed
		q.delayed++
		q.aside().insert(&t.place, t, t.Due, t.serial)
		q.refile(t.lane)
	}
}

// TakeBack is a step in emptying a queue that has no blocked task and no Purge under way. The tasks
// of each key come in the order in which they would have run. From the first call on, none starts.
func (q *Queue[V, K]) TakeBack() (t *Task[V, K], more bool) {
	q.closed = true
	if t = q.timed().first(); t != nil {
		if t.state == delayed {
			t.place.move(q.aside(), t, t.Due, t.serial)
		} else {
			q.unfile(t)
			q.join(t)
			q.refile(t.lane)
		}
		return nil, true
	}
	t = q.aside().first()
	for _, lanes := range []*sorted[lane[V, K]]{&q.turns, &q.filling, &q.wakes, &q.held} {
		if l := lanes.first(); l != nil {
			t = q.firstUpTo(l, 1)
			break
		}
	}
	if t != nil {
		q.Remove(t)
	}
	return t, t != nil
}
