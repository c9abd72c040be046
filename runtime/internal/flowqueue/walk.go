package flowqueue

import "github.com/poolgen/poolgen/runtime/internal/heapwalk"

// Walk yields the waiting tasks until yield returns false, at a cost that follows how many it
// yields. First come the ready tasks of the keys that may start, by turn, then those of the other
// keys, and then the tasks that are not yet due. A bundle comes as one task.
func (q *Queue[V, K]) Walk(yield func(*Task[V, K]) bool) {
	// A key that runs one task at a time waits for its retries, so they precede its ready tasks.
	retriesComeFirst := func(k *KeyQueue[V, K]) bool {
		return k.limits.Concurrency == 1 && k.ready.len > 0
	}
	yieldKey := func(k *KeyQueue[V, K]) bool {
		if k.backoffs != nil && retriesComeFirst(k) {
			for _, t := range k.ready.appendInOrder(nil, k.backoffEntries()) {
				if !yield(t) {
					return false
				}
			}
		}
		return k.ready.walk(yield)
	}
	yieldTimedKey := func(k *KeyQueue[V, K]) bool {
		if k.turnLink.set != nil {
			return true // it is filling a batch, and has been yielded already
		}
		return yieldKey(k)
	}
	yieldTimedTask := func(t *Task[V, K]) bool {
		if t.retry && retriesComeFirst(t.keyQueue) {
			return true // it has been yielded with its key
		}
		return yield(t)
	}

	if !q.runnableKeys.walk(yieldKey) {
		return
	}
	if !q.fillingKeys.walk(yieldKey) {
		return
	}
	if !q.timedKeys.walk(yieldTimedKey) {
		return
	}
	if !q.stalledKeys.walk(yieldKey) {
		return
	}
	q.timedTasks().walk(yieldTimedTask)
}

// backoffEntries returns the tasks of k that are backing off, ranked as they will be once they are ready.
func (k *KeyQueue[V, K]) backoffEntries() (entries []entry[Task[V, K]]) {
	for t := k.backoffs; t != nil; t = t.next {
		entries = append(entries, entry[Task[V, K]]{rank: retryRank, serial: t.serial, link: &t.link})
	}
	return entries
}

// walk yields the elements in order, by merging the list with the heap. It reports whether it came to the end.
func (s *sorted[E]) walk(yield func(*E) bool) bool {
	listed := s.head
	// yieldListBefore yields what is left of the list before e, or all of it if e is nil.
	yieldListBefore := func(e *entry[E]) bool {
		for listed != nil && (e == nil || s.before(listed.entry(), *e)) {
			if !yield(listed.owner) {
				return false
			}
			listed = listed.next
		}
		return true
	}
	precedes := func(i, j int) bool { return s.before(s.heap[i], s.heap[j]) }
	yieldFromHeap := func(i int) bool {
		return yieldListBefore(&s.heap[i]) && yield(s.heap[i].link.owner)
	}
	if !heapwalk.InOrder(len(s.heap), precedes, yieldFromHeap) {
		return false
	}
	return yieldListBefore(nil)
}
