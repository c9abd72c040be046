package flowqueue

import (
	"slices"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
)

// sorted yields its elements by rank and then by serial, or first by compare if that is set.
// What arrives in order goes in a list, at constant cost, and the rest in a heap. The links belong
// to the elements, so any of them can leave, and joining the list allocates nothing.
type sorted[E any] struct {
	head, tail *link[E]
	len        int
	heap       []entry[E] // with four children each, which halves the cache misses
	compare    func(a, b *E) int
}

// link is the place of an element in at most one sorted.
type link[E any] struct {
	in         *sorted[E] // nil if it is in none
	owner      *E
	prev, next *link[E]
	rank       time.Duration
	serial     uint64
	index      int // in the heap, or -1
}

// entry repeats what orders a link, so that sifting need not follow the pointer.
type entry[E any] struct {
	rank   time.Duration
	serial uint64
	link   *link[E]
}

func (l *link[E]) entry() entry[E] { return entry[E]{l.rank, l.serial, l} }

func (s *sorted[E]) before(a, b entry[E]) bool {
	if s.compare != nil {
		if order := s.compare(a.link.owner, b.link.owner); order != 0 {
			return order < 0
		}
	}
	return a.rank < b.rank || a.rank == b.rank && a.serial < b.serial
}

func (s *sorted[E]) firstLink() *link[E] {
	if len(s.heap) > 0 && (s.head == nil || s.before(s.heap[0], s.head.entry())) {
		return s.heap[0].link
	}
	return s.head
}

// first returns nil if s is empty.
func (s *sorted[E]) first() *E {
	if s.len == 0 {
		return nil
	}
	return s.firstLink().owner
}

// firstRank returns Never if s is empty.
func (s *sorted[E]) firstRank() time.Duration {
	if s.len == 0 {
		return instant.Never
	}
	return s.firstLink().rank
}

func (s *sorted[E]) insert(l *link[E], owner *E, rank time.Duration, serial uint64) {
	l.in, l.owner, l.rank, l.serial, l.index = s, owner, rank, serial, -1
	s.len++
	switch {
	case s.tail == nil:
		s.head, s.tail = l, l
	case s.before(s.tail.entry(), l.entry()):
		l.prev, s.tail.next, s.tail = s.tail, l, l
	default:
		s.heap = append(s.heap, entry[E]{})
		s.sift(len(s.heap)-1, l.entry())
	}
}

// move takes l out of where it is, and puts it in to unless that is nil.
func (l *link[E]) move(to *sorted[E], owner *E, rank time.Duration, serial uint64) {
	if l.remove(); to != nil {
		to.insert(l, owner, rank, serial)
	}
}

// remove takes l out of where it is, if anywhere.
func (l *link[E]) remove() {
	s := l.in
	if s == nil {
		return
	}
	l.in = nil
	s.len--
	if l.index >= 0 {
		s.removeAt(l.index)
		return
	}
	if l.prev == nil {
		s.head = l.next
	} else {
		l.prev.next = l.next
	}
	if l.next == nil {
		s.tail = l.prev
	} else {
		l.next.prev = l.prev
	}
	l.prev, l.next = nil, nil
}

func (s *sorted[E]) removeAt(i int) {
	n := len(s.heap) - 1
	last := s.heap[n]
	s.heap[n], s.heap = entry[E]{}, s.heap[:n]
	if i < n {
		s.sift(i, last)
	}
	if cap(s.heap) > mostSpares && n < cap(s.heap)/8 {
		s.heap = append(make([]entry[E], 0, 2*n), s.heap...)
	}
}

// sift fills the hole at i with e, or moves it up or down to where e belongs.
func (s *sorted[E]) sift(i int, e entry[E]) {
	for i > 0 && s.before(e, s.heap[(i-1)/4]) {
		s.set(i, s.heap[(i-1)/4])
		i = (i - 1) / 4
	}
	for child := 4*i + 1; child < len(s.heap); child = 4*i + 1 {
		best := child
		for sibling := child + 1; sibling < min(child+4, len(s.heap)); sibling++ {
			if s.before(s.heap[sibling], s.heap[best]) {
				best = sibling
			}
		}
		if !s.before(s.heap[best], e) {
			break
		}
		s.set(i, s.heap[best])
		i = best
	}
	s.set(i, e)
}

func (s *sorted[E]) set(i int, e entry[E]) { s.heap[i], e.link.index = e, i }

// appendInOrder sorts entries as s would, and appends their elements.
func (s *sorted[E]) appendInOrder(elements []*E, entries []entry[E]) []*E {
	slices.SortFunc(entries, func(a, b entry[E]) int {
		if s.before(a, b) {
			return -1
		}
		return 1
	})
	for _, e := range entries {
		elements = append(elements, e.link.owner)
	}
	return elements
}
