package poolimpl

import "sync/atomic"

// Seat is a scope's place in its crew.
type Seat struct {
	// Wanted says that a hungry joiner may want the next fork made here. A joiner sets it on all
	// seats before its last look for forks, and so does a worker whose forks change their descent.
	Wanted atomic.Bool

	place    uint64        // from 1
	version  uint64        // counts the times that it has idled
	below    atomic.Uint64 // the idle stack beneath it; set before the CAS that pushes it
	wake     chan bool     // its present worker's; says whether to stay
	hunger   atomic.Uint64 // while it is parked in a join, 1 more than where its task's forks begin
	nudge    chan struct{} // ends that park, though perhaps for no reason
	blocking bool          // it is inside Block

	theft      atomic.Pointer[theft] // the innermost, or nil
	firstTheft theft
}

// theft is a stolen fork that is running at a seat. Thefts are reused, so others may read
// one that is stale, but not while a fork that descends from it is in a deque.
type theft struct {
	victim atomic.Pointer[Seat]
	index  atomic.Uint32 // of the fork, in the victim's deque
	base   atomic.Uint32 // where its own forks begin
	outer  *theft        // never changes
	inner  *theft        // for the seat's worker alone
}

// Enter notes that the worker at s runs the fork that victim has at index, whose own forks begin at base.
func (s *Seat) Enter(victim *Seat, index, base uint32) {
	t := &s.firstTheft
	if outer := s.theft.Load(); outer != nil {
		if outer.inner == nil {
			outer.inner = &theft{outer: outer}
		}
		t = outer.inner
	}
	t.victim.Store(victim)
	t.index.Store(index)
	t.base.Store(base)
	s.theft.Store(t)
	s.Wanted.Store(true)
}

// Leave undoes Enter.
func (s *Seat) Leave() {
	s.theft.Store(s.theft.Load().outer)
	s.Wanted.Store(true)
}

// Descends reports whether the fork at index descends from the task of joiner whose forks begin at
// base. That is right if the fork stays in its deque throughout.
func (s *Seat) Descends(index uint32, joiner *Seat, base uint32) bool {
	for s != joiner {
		t := s.theft.Load()
		for t != nil && t.base.Load() > index {
			t = t.outer
		}
		if t == nil {
			return false
		}
		s, index = t.victim.Load(), t.index.Load()
	}
	return index >= base
}

// Doze parks a joiner until it is nudged.
func (s *Seat) Doze() { <-s.nudge }

// Nudge ends the present or the next Doze.
func (s *Seat) Nudge() {
	select {
	case s.nudge <- struct{}{}:
	default:
	}
}
