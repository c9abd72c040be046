package templates

import "github.com/poolgen/poolgen/runtime/poolimpl"

// xPoolRing is a first-in, first-out buffer of jobs, which grows if it must.
type xPoolRing struct {
	head, tail int // the next slots to pop and to push
	count      int
	slots      []xPoolJob
}

func (r *xPoolRing) len() int { return r.count }

func (r *xPoolRing) push(job *xPoolJob) {
	if r.count == len(r.slots) {
		r.resize(2*r.count + 1)
	}
	*r.add() = *job
}

// add appends an empty slot, and returns it for the caller to fill. The ring must not be full.
func (r *xPoolRing) add() *xPoolJob {
	slot := &r.slots[r.tail]
	r.tail++
	if r.tail == len(r.slots) {
		r.tail = 0
	}
	r.count++
	return slot
}

// pop moves the oldest job into job, if there is one.
func (r *xPoolRing) pop(job *xPoolJob) bool {
	if r.count == 0 {
		return false
	}
	*job = r.slots[r.head]
	r.slots[r.head] = xPoolJob{}
	r.head++
	if r.head == len(r.slots) {
		r.head = 0
	}
	r.count--
	return true
}

// resize gives the ring n slots, provided that this leaves at least one free.
func (r *xPoolRing) resize(n int) {
	if n > r.count && n != len(r.slots) {
		*r = xPoolRing{tail: r.count, count: r.count, slots: poolimpl.CopyRing(r.slots, r.head, r.count, n)}
	}
}

// shrink gives back the memory of a burst.
func (r *xPoolRing) shrink() { r.resize(poolimpl.ShrunkSize(len(r.slots), r.count)) }

// sweep removes the tombstones of cancelled tasks.
func (r *xPoolRing) sweep() {
	r.count, r.tail = poolimpl.CompactRing(r.slots, r.head, r.count, (*xPoolJob).isTombstone)
}

// all yields the jobs, oldest first.
func (r *xPoolRing) all(yield func(*xPoolJob) bool) {
	for i := range r.count {
		if !yield(&r.slots[(r.head+i)%len(r.slots)]) {
			return
		}
	}
}
