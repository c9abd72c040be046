package poolimpl

import "sync/atomic"

// Seat is a scope's place in its crew.
type Seat struct {
	// Joiners concerns the root that runs here, if one does: how many of its workers are
	// hungry. It is raised before their last look for forks.
	Joiners atomic.Int32

	place    uint64               // from 1
	version  uint64               // counts the times that it has idled
	below    atomic.Uint64        // the idle stack beneath it; set before the CAS that pushes it
	wake     chan bool            // its present worker's; says whether to stay
	hungry   atomic.Pointer[Seat] // its root's, while it is parked in a join; set before its last look for forks
	nudge    chan struct{}        // ends that park, though perhaps for no reason
	blocking bool                 // it is inside Block
}

// Hunger parks a joiner until it is nudged, which it is when the root that runs at a seat
// forks. It does not park if hasForks, its last look, finds one.
func (s *Seat) Hunger(root *Seat, hasForks func() bool) {
	root.Joiners.Add(1)
	s.hungry.Store(root)
	if !hasForks() {
		s.Doze()
	}
	s.feed(root)
}

// feed reports whether s was hungry for a fork of root, which it then no longer is.
func (s *Seat) feed(root *Seat) bool {
	hungry := s.hungry.CompareAndSwap(root, nil)
	if hungry {
		root.Joiners.Add(-1)
	}
	return hungry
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
