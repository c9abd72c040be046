package poolimpl

import "slices"

// Prefix returns at most the first n of s. n may be negative.
func Prefix[E any](s []E, n int) []E { return s[:max(0, min(len(s), n))] }

// CopyRing returns a new ring of size slots. It begins with the count elements that ring has from head
// on.
func CopyRing[E any](ring []E, head, count, size int) []E {
	slots := make([]E, size)
	beforeWrap := copy(slots[:count], ring[head:])
	copy(slots[beforeWrap:count], ring)
	return slots
}

// ShrunkSize returns how many slots a ring should have that has size of them, and count in use.
func ShrunkSize(size, count int) int {
	const small = 1024 // below this, a steady load would allocate
	if size > small && count < size/8 {
		return max(2*count, small)
	}
	return size
}

// CompactRing removes the dead among the count slots that ring has from head on, and returns its new count and tail.
func CompactRing[E any](ring []E, head, count int, dead func(*E) bool) (kept, tail int) {
	tail = head
	for i := range count {
		var none E
		slot := &ring[(head+i)%len(ring)]
		isDead := dead(slot)
		element := *slot
		*slot = none
		if !isDead {
			ring[tail] = element
			kept++
			tail = (tail + 1) % len(ring)
		}
	}
	return kept, tail
}

// AppendSweeping appends e to s, having first removed the stale elements if s is full. It then leaves
// as much room again, so the cost for each element is constant.
func AppendSweeping[E any](s []E, e E, isStale func(E) bool) []E {
	if len(s) == cap(s) {
		s = slices.DeleteFunc(s, isStale)
		s = slices.Grow(s, len(s))
	}
	return append(s, e)
}
