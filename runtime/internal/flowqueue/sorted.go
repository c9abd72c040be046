package flowqueue

import (
	"slices"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
)

// sorted is an ordered set. Its order is by compare if that is set, then by rank, then by serial.
// An element that belongs at either end goes in a linked list, at constant cost, and any other in a heap.
// The links belong to the elements, so any element can leave, and joining the list allocates nothing.
type sorted[E any] struct {
	head, tail *link[E]   // of the list; head is always the first of the whole set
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
	inHeap     bool
	index      int32 // in the heap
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

// first returns the first element, or nil if s is empty.
func (s *sorted[E]) first() *E {
	if s.head == nil {
		return nil
	}
	return s.head.owner
}

// firstRank returns the rank of the first element, or Never if s is empty.
func (s *sorted[E]) firstRank() time.Duration {
	if s.head == nil {
		return instant.Never
	}
	return s.head.rank
}

// insert adds owner to s by its link l, which must be in no set.
func (s *sorted[E]) insert(l *link[E], owner *E, rank time.Duration, serial uint64) {
	e := entry[E]{rank, serial, l}
	l.owner = owner
	if s.tail == nil || s.before(s.tail.entry(), e) {
		s.insertLast(l, owner, rank, serial)
		return
	}
	l.set = s
	l.rank = rank
	l.serial = serial
	s.len++
	if s.before(e, s.head.entry()) {
		s.pushFront(l)
		return
	}
	l.inHeap = true
	s.heap = append(s.heap, entry[E]{})
	s.sift(len(s.heap)-1, e)
}

// insertLast is insert for an element that is known to follow all of the list. It is small enough to be inlined.
func (s *sorted[E]) insertLast(l *link[E], owner *E, rank time.Duration, serial uint64) {
	last := s.tail
	l.set = s
	l.owner = owner
	l.prev = last
	s.tail = l
	l.rank = rank
	l.serial = serial
	s.len++
	if last == nil {
		s.head = l
	} else {
		last.next = l
	}
}

func (s *sorted[E]) pushFront(l *link[E]) {
	l.next = s.head
	if l.next == nil {
		s.tail = l
	} else {
		l.next.prev = l
	}
	s.head = l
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
	if l.set != nil {
		l.set.remove(l)
	}
}

func (s *sorted[E]) remove(l *link[E]) {
	prev, next := l.prev, l.next
	l.set, l.prev, l.next = nil, nil, nil
	s.len--
	if l.inHeap {
		s.removeAt(int(l.index))
		return
	}
	if next == nil {
		s.tail = prev
	} else {
		next.prev = prev
	}
	if prev != nil {
		prev.next = next
		return
	}
	s.head = next
	if len(s.heap) > 0 {
		s.restoreHead()
	}
}

// restoreHead moves the top of the heap to the front of the list, if it is now the first element.
func (s *sorted[E]) restoreHead() {
	top := s.heap[0]
	if s.head == nil || s.before(top, s.head.entry()) {
		s.removeAt(0)
		s.pushFront(top.link)
	}
}

func (s *sorted[E]) removeAt(i int) {
	s.heap[i].link.inHeap = false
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
	e.link.index = int32(i)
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
