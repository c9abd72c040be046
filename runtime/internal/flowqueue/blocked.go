package flowqueue

// Waiter is the place of a task that waits for admission.
type Waiter[V, K any] struct {
	Task *Task[V, K]

	serial      uint64
	prev, next  *Waiter[V, K]      // of its key
	room, start link[Waiter[V, K]] // in merging or contending, and in startable
}

// blockage has the first waiter of each key, by arrival. One that is in none of these waits for
// its key's capacity, and holds up only that key.
type blockage[V, K any] struct {
	blocked    int
	merging    sorted[Waiter[V, K]] // its key has a task that it merges with; it may be behind periodic ones
	contending sorted[Waiter[V, K]] // its key has room, so it waits for the pool's
	startable  sorted[Waiter[V, K]] // its key could start it at once
}

// Block makes w.Task, which Offer has refused, wait for Unblock.
func (q *Queue[V, K]) Block(w *Waiter[V, K]) {
	l := q.laneOf(w.Task.Key)
	w.Task.lane, w.serial = l, q.nextSerial()
	if w.prev = l.lastBlocked; w.prev == nil {
		l.firstBlocked = w
	} else {
		w.prev.next = w
	}
	if l.lastBlocked = w; l.firstOneOff == nil && !w.Task.Periodic {
		l.firstOneOff = w
	}
	q.blocked++
	q.refile(l)
}

// Dismiss undoes Block.
func (q *Queue[V, K]) Dismiss(w *Waiter[V, K]) {
	q.unlink(w)
	q.refile(w.Task.lane)
}

func (q *Queue[V, K]) unlink(w *Waiter[V, K]) {
	l := w.Task.lane
	// This passes each periodic waiter once.
	for l.firstOneOff != nil && (l.firstOneOff == w || l.firstOneOff.Task.Periodic) {
		l.firstOneOff = l.firstOneOff.next
	}
	if w.prev == nil {
		l.firstBlocked = w.next
	} else {
		w.prev.next = w.next
	}
	if w.next == nil {
		l.lastBlocked = w.prev
	} else {
		w.next.prev = w.prev
	}
	w.prev, w.next = nil, nil
	w.room.remove()
	w.start.remove()
	q.blocked--
}

// refileBlocked is refile for the waiters of a lane that has some.
func (q *Queue[V, K]) refileBlocked(l *lane[V, K], laneIsOpen bool) {
	first, oneOff := l.firstBlocked, l.firstOneOff
	var merge, room, start *sorted[Waiter[V, K]]
	if l.mergeable != nil {
		merge = &q.merging
	}
	if merge != nil && first == oneOff {
		room = merge
	} else if q.hasKeySlot(l) {
		room = &q.contending
	}
	if laneIsOpen {
		start = &q.startable
	}
	first.file(&first.room, room)
	first.file(&first.start, start)
	if oneOff != nil && oneOff != first {
		oneOff.file(&oneOff.room, merge)
	}
}

func (w *Waiter[V, K]) file(place *link[Waiter[V, K]], in *sorted[Waiter[V, K]]) {
	if place.in != in {
		place.move(in, w, 0, w.serial)
	}
}

// Unblock admits one blocked task, if any may be, as Offer would. It returns that task and the
// one that now stands for it, or nil twice.
func (q *Queue[V, K]) Unblock() (blocked, admitted *Task[V, K]) {
	if q.blocked == 0 {
		return nil, nil
	}
	w := q.merging.first()
	if w == nil {
		if w = q.decider(); w == nil || !q.fits(w.Task) {
			return nil, nil
		}
	}
	q.unlink(w)
	admitted = q.admit(w.Task)
	q.refile(w.Task.lane)
	return w.Task, admitted
}

// decider returns the only waiter that may be admitted next, or nil. That is the first, unless
// it lacks only a slot, which one that can start at once does not take.
func (q *Queue[V, K]) decider() *Waiter[V, K] {
	first, starter := q.contending.first(), q.startable.first()
	if starter != nil && q.admitsToWorker() &&
		(first == nil || starter.serial < first.serial || q.bears(first.Task) && !q.hasSlot()) {
		return starter
	}
	return first
}

// mayPass reports whether a newcomer to l would take nothing that a blocked task waits for.
func (q *Queue[V, K]) mayPass(l *lane[V, K]) bool {
	if l.firstBlocked != nil || q.startable.len > 0 && q.admitsToWorker() {
		return false
	}
	first := q.contending.first()
	return first == nil || q.bears(first.Task) && q.startsAtOnce(l)
}
