package pooldebug

import "slices"

// ring keeps the latest values that were pushed, in memory that is allocated once.
type ring[T any] struct {
	values []T
	oldest int // the index of the oldest value, which is 0 until the ring is full
}

func newRing[T any](capacity int) ring[T] { return ring[T]{values: make([]T, 0, capacity)} }

func (r *ring[T]) push(value T) {
	if len(r.values) < cap(r.values) {
		r.values = append(r.values, value)
		return
	}
	r.values[r.oldest] = value
	r.oldest = (r.oldest + 1) % len(r.values)
}

// appendLast appends up to n of the latest values to out, the oldest first.
func (r *ring[T]) appendLast(out []T, n int) []T {
	n = min(n, len(r.values))
	out = slices.Grow(out, n)
	for i := len(r.values) - n; i < len(r.values); i++ {
		out = append(out, r.values[(r.oldest+i)%len(r.values)])
	}
	return out
}
