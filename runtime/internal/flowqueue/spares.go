package flowqueue

import "sync"

// mostSpares bounds what a queue keeps after a burst: about a megabyte of each kind.
const mostSpares = 2048

// spares saves a steady load from allocating.
type spares[E any] struct {
	kept     []*E
	overflow sync.Pool // which the collector empties
}

func (s *spares[E]) get() *E {
	if last := len(s.kept) - 1; last >= 0 {
		e := s.kept[last]
		s.kept[last], s.kept = nil, s.kept[:last]
		return e
	}
	if e, ok := s.overflow.Get().(*E); ok {
		return e
	}
	return new(E)
}

// put zeroes e, and keeps it. Beyond mostSpares it does so only if asked to.
func (s *spares[E]) put(e *E, overflow bool) {
	var zero E
	if *e = zero; len(s.kept) < mostSpares {
		s.kept = append(s.kept, e)
	} else if overflow {
		s.overflow.Put(e)
	}
}
