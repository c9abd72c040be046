package flowqueue

// Waiter is the place of a blocked task, which waits for admission.
type Waiter[V, K any] struct {
	Task *Task[V, K]

	serial                   uint64             // its order of arrival
	prev, next               *Waiter[V, K]      // among the waiters of its key
	prevInGroup, nextInGroup *Waiter[V, K]      // among those of its MergeGroup
	mergeLink                link[Waiter[V, K]] // in mergingWaiters
	roomLink                 link[Waiter[V, K]] // in roomWaiters
	startLink                link[Waiter[V, K]] // in startableWaiters
}

// waiterIndex sorts the first waiter of each key by what it waits for. Each set is in order of
// arrival. A waiter that is in none waits for its key's capacity, and holds up only that key.
type waiterIndex[V, K any] struct {
	blocked int // all waiters, and not only the first of each key

	// mergingWaiters has the first waiter of each MergeGroup that has a task to merge with. Since that
	// takes no room, it need not be the first of its key.
	mergingWaiters   sorted[Waiter[V, K]]
	roomWaiters      sorted[Waiter[V, K]] // their keys have room, so they wait for room in the pool
	startableWaiters sorted[Waiter[V, K]] // their keys could start them at once
}

// Block makes w.Task, which Offer has refused, wait for Unblock.
func (q *Queue[V, K]) Block(w *Waiter[V, K]) {
	k := q.attach(w.Task)
	w.serial = q.nextSerial()
	w.prev = k.lastBlocked
	if w.prev == nil {
		k.firstBlocked = w
	} else {
		w.prev.next = w
	}
	k.lastBlocked = w
	if g := w.Task.Group; g != nil {
		q.blockInGroup(g, w)
	}
	q.blocked++
	q.reindex(k)
}

// Dismiss undoes Block.
func (q *Queue[V, K]) Dismiss(w *Waiter[V, K]) {
	q.removeWaiter(w)
	q.reindex(w.Task.keyQueue)
}

// removeWaiter takes w out of its list and its sets. The caller must reindex its key.
func (q *Queue[V, K]) removeWaiter(w *Waiter[V, K]) {
	k := w.Task.keyQueue
	if g := w.Task.Group; g != nil {
		q.removeFromGroup(g, w)
	}
	if w.prev == nil {
		k.firstBlocked = w.next
	} else {
		w.prev.next = w.next
	}
	if w.next == nil {
		k.lastBlocked = w.prev
	} else {
		w.next.prev = w.prev
	}
	w.prev, w.next = nil, nil
	w.roomLink.remove()
	w.startLink.remove()
	q.blocked--
}

// reindexWaiters puts the first waiter of k, which must have one, in the sets that its state calls for.
func (q *Queue[V, K]) reindexWaiters(k *KeyQueue[V, K], couldStartNewcomer bool) {
	var roomSet, startSet *sorted[Waiter[V, K]] // nil for none
	if q.hasKeySlot(k) {
		roomSet = &q.roomWaiters
	}
	if couldStartNewcomer {
		startSet = &q.startableWaiters
	}
	first := k.firstBlocked
	first.moveLink(&first.roomLink, roomSet)
	first.moveLink(&first.startLink, startSet)
}

// moveLink puts one of the links of w in the set to, or in none if that is nil.
func (w *Waiter[V, K]) moveLink(l *link[Waiter[V, K]], to *sorted[Waiter[V, K]]) {
	if l.set != to {
		l.move(to, w, 0, w.serial)
	}
}

// Unblock admits one blocked task, if any may be, as Offer would. It returns that task and the
// one that now stands for it, or nil twice.
func (q *Queue[V, K]) Unblock() (blocked, admitted *Task[V, K]) {
	if q.blocked == 0 {
		return nil, nil
	}
	w := q.mergingWaiters.first()
	if w == nil {
		w = q.nextWaiter()
		if w == nil || !q.fits(w.Task) {
			return nil, nil
		}
	}
	q.removeWaiter(w)
	admitted = q.admit(w.Task)
	q.reindex(w.Task.keyQueue)
	return w.Task, admitted
}

// nextWaiter returns the only waiter that may be admitted next without merging, or nil.
func (q *Queue[V, K]) nextWaiter() *Waiter[V, K] {
	first := q.roomWaiters.first()
	startable := q.startableWaiters.first()
	if startable == nil || !q.admitsToWorker() {
		return first
	}
	if first == nil || startable.serial < first.serial {
		return startable
	}
	// A task that starts at once takes no slot, so it may pass one that lacks only a slot.
	if q.weightFits(first.Task) && !q.hasSlot() {
		return startable
	}
	return first
}

// mayPassBlocked reports whether a new task of k would take nothing that a blocked task waits for.
func (q *Queue[V, K]) mayPassBlocked(k *KeyQueue[V, K]) bool {
	if k.firstBlocked != nil {
		return false // the tasks of one key are admitted in order
	}
	if q.startableWaiters.len > 0 && q.admitsToWorker() {
		return false // a blocked task is about to take the free worker
	}
	first := q.roomWaiters.first()
	if first == nil {
		return true
	}
	// A task that starts at once takes no slot, but it does take weight.
	return q.weightFits(first.Task) && q.startsAtOnce(k)
}
