package flowqueue

import "sync"

// maxSpares bounds what a queue keeps after a burst: about a megabyte of each kind.
const maxSpares = 2048

// spares is a free list, which saves a steady load from allocating.
type spares[E any] struct {
	kept []*E // at most maxSpares
	// overflow may take the zeroed elements for which kept has no room. The garbage collector empties it.
	overflow sync.Pool
}

// get returns a zero element.
func (s *spares[E]) get() *E {
	if last := len(s.kept) - 1; last >= 0 {
		e := s.kept[last]
		s.kept[last] = nil
		s.kept = s.kept[:last]
		return e
	}
	if e, ok := s.overflow.Get().(*E); ok {
		return e
	}
	return new(E)
}

// keep takes e, which must be zero, and reports whether there was room for it.
func (s *spares[E]) keep(e *E) bool {
	if len(s.kept) >= maxSpares {
		return false
	}
	s.kept = append(s.kept, e)
	return true
}
