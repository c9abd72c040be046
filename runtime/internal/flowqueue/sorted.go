package flowqueue

import (
	"slices"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
)

// sorted is an ordered set. Its order is by compare if that is set, then by rank, then by serial.
// An element that arrives in order goes in a linked list, at constant cost, and any other in a heap.
// The links belong to the elements, so any element can leave, and joining the list allocates nothing.
type sorted[E any] struct {
	head, tail *link[E]   // of the list
	len        int        // of the list and the heap together
	heap       []entry[E] // with four children each, which halves the cache misses
	compare    func(a, b *E) int
}

// link is the place of an element in at most one sorted set.
type link[E any] struct {
	set        *sorted[E] // nil if it is in none
	owner      *E
	prev, next *link[E]
	rank       time.Duration
	serial     uint64
	index      int // in the heap, or -1 if it is in the list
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
	return a.rank < b.rank || (a.rank == b.rank && a.serial < b.serial)
}

func (s *sorted[E]) firstLink() *link[E] {
	if len(s.heap) > 0 && (s.head == nil || s.before(s.heap[0], s.head.entry())) {
		return s.heap[0].link
	}
	return s.head
}

// first returns the first element, or nil if s is empty.
func (s *sorted[E]) first() *E {
	if s.len == 0 {
		return nil
	}
	return s.firstLink().owner
}

// firstRank returns the rank of the first element, or Never if s is empty.
func (s *sorted[E]) firstRank() time.Duration {
	if s.len == 0 {
		return instant.Never
	}
	return s.firstLink().rank
}

// insert adds owner to s by its link l, which must be in no set.
func (s *sorted[E]) insert(l *link[E], owner *E, rank time.Duration, serial uint64) {
	l.set = s
	l.owner = owner
	l.rank = rank
	l.serial = serial
	l.index = -1
	s.len++
	switch {
	case s.tail == nil:
		s.head, s.tail = l, l
	case s.before(s.tail.entry(), l.entry()):
		l.prev = s.tail
		s.tail.next = l
		s.tail = l
	default:
		s.heap = append(s.heap, entry[E]{})
		s.sift(len(s.heap)-1, l.entry())
	}
}

// move takes l out of its set, if it has one, and puts it in the set to unless that is nil.
func (l *link[E]) move(to *sorted[E], owner *E, rank time.Duration, serial uint64) {
	l.remove()
	if to != nil {
		to.insert(l, owner, rank, serial)
	}
}

// remove takes l out of its set, if it has one.
func (l *link[E]) remove() {
	s := l.set
	if s == nil {
		return
	}
	l.set = nil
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
	s.heap[n] = entry[E]{}
	s.heap = s.heap[:n]
	if i < n {
		s.sift(i, last)
	}
	// The memory that a burst took is given back.
	if cap(s.heap) > maxSpares && n < cap(s.heap)/8 {
		s.heap = append(make([]entry[E], 0, 2*n), s.heap...)
	}
}

// sift puts e in the heap, which has a hole at i. It first moves the hole up or down to where e belongs.
func (s *sorted[E]) sift(i int, e entry[E]) {
	for i > 0 && s.before(e, s.heap[(i-1)/4]) {
		s.store(i, s.heap[(i-1)/4])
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
		s.store(i, s.heap[best])
		i = best
	}
	s.store(i, e)
}

func (s *sorted[E]) store(i int, e entry[E]) {
	s.heap[i] = e
	e.link.index = i
}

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
