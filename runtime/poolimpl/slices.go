package poolimpl

// Prefix returns at most the first n of s. n may be negative.
func Prefix[E any](s []E, n int) []E { return s[:max(0, min(len(s), n))] }

// Unwind returns size new slots that begin with the count which ring has from head on.
func Unwind[E any](ring []E, head, count, size int) []E {
	slots := make([]E, size)
	copy(slots[copy(slots[:count], ring[head:]):count], ring)
	return slots
}
