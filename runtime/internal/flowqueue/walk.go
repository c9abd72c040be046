package flowqueue

import "github.com/poolgen/poolgen/runtime/internal/heapwalk"

// Walk yields the waiting tasks, at a cost that follows how many it is asked for: the lines that
// may start, by turn, then the other lines, and then what is timed. A bundle comes as one.
func (q *Queue[V, K]) Walk(yield func(*Task[V, K]) bool) {
	// A key that waits for its retries has them first.
	retriesLead := func(l *lane[V, K]) bool { return q.rules.KeyConcurrency == 1 && l.line.len > 0 }
	line := func(l *lane[V, K]) bool {
		if l.backoffs != nil && retriesLead(l) {
			for _, t := range l.line.appendInOrder(nil, l.backoffEntries()) {
				if !yield(t) {
					return false
				}
			}
		}
		return l.line.walk(yield)
	}
	_ = q.turns.walk(line) && q.filling.walk(line) &&
		q.wakes.walk(func(l *lane[V, K]) bool { return l.turn.in != nil || line(l) }) && q.held.walk(line) &&
		q.timed().walk(func(t *Task[V, K]) bool { return t.retry && retriesLead(t.lane) || yield(t) })
}

// backoffEntries returns the tasks of l that back off, as its line would have them.
func (l *lane[V, K]) backoffEntries() (entries []entry[Task[V, K]]) {
	for t := l.backoffs; t != nil; t = t.next {
		entries = append(entries, entry[Task[V, K]]{t.rankInLine(), t.serial, &t.place})
	}
	return entries
}

// walk yields the elements in order, and reports whether it came to the end.
func (s *sorted[E]) walk(yield func(*E) bool) bool {
	listed := s.head
	// listUpTo yields what the list has before e, or all of it.
	listUpTo := func(e *entry[E]) bool {
		for ; listed != nil && (e == nil || s.before(listed.entry(), *e)); listed = listed.next {
			if !yield(listed.owner) {
				return false
			}
		}
		return true
	}
	precedes := func(i, j int) bool { return s.before(s.heap[i], s.heap[j]) }
	return heapwalk.InOrder(len(s.heap), precedes, func(i int) bool { return listUpTo(&s.heap[i]) && yield(s.heap[i].link.owner) }) && listUpTo(nil)
}
