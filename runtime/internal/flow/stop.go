package flow

import "time"

// The ways to stop go in steps, between which the queue may be used, so that its owner need not
// hold a lock throughout. A step returns a task that it has removed, or nil, and false at the end.

// Purge begins to remove the periodic tasks, or the others that are delayed, or both.
// From now on none of those starts.
func (q *Queue[V, K]) Purge(periodic, oneOff bool) (step func() (*Task[V, K], bool)) {
	q.swapped++
	q.purgesPeriodic = periodic
	if periodic && q.readyPeriodic > 0 {
		q.setAsidePeriodic()
	}
	return func() (*Task[V, K], bool) {
		t := q.aside().first()
		switch {
		case t == nil:
			return nil, false
		case t.Periodic && periodic, !t.Periodic && oneOff && t.state == delayed:
			q.Remove(t)
			return t, true
		}
		t.place.move(q.timed(), t, t.Due, t.serial)
		return nil, true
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
// trueDue returns the Due that Postpone would give a periodic task in the end.
func (q *Queue[V, K]) TakeBack(trueDue func(*Task[V, K]) time.Duration) (t *Task[V, K], more bool) {
	q.closed = true
	if t = q.timed().first(); t != nil {
		if t.state == delayed {
			if t.Periodic {
				t.Due = trueDue(t)
			}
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
