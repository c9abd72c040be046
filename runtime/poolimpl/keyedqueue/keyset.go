package keyedqueue

import "slices"

// KeySet is the keys that the tasks of a keyed pool hold. A worker mostly gives up a key soon
// after it took it, so the latest few are in an array, which costs a tenth of what a map does.
// The zero value is empty.
type KeySet[K comparable] struct {
	count  int // in recent
	older  map[K]struct{}
	recent [8]K
}

// Has reports whether key is in s.
func (s *KeySet[K]) Has(key K) bool {
	if slices.Contains(s.recent[:s.count], key) {
		return true
	}
	_, found := s.older[key]
	return found
}

// Add puts key in s, and reports whether it is new there.
func (s *KeySet[K]) Add(key K) bool {
	if s.Has(key) {
		return false
	}
	if s.count == len(s.recent) {
		if s.older == nil {
			s.older = map[K]struct{}{}
		}
		s.older[s.recent[0]] = struct{}{}
		s.count = copy(s.recent[:], s.recent[1:])
	}
	s.recent[s.count] = key
	s.count++
	return true
}

// Remove takes key out of s.
func (s *KeySet[K]) Remove(key K) {
	i := slices.Index(s.recent[:s.count], key)
	if i < 0 {
		delete(s.older, key)
		return
	}
	var none K
	s.count--
	s.recent[i] = s.recent[s.count]
	s.recent[s.count] = none
}
