package templates

import (
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/spec"
)

// Linked holds if an executor's queue is a chain.
func (o Options) Linked() bool { return o.Executor() && o.Spec.Queue.Kind == spec.Linked }

var _ = bind[xPoolQueue, xPoolChain](Options.Linked)

// xPoolChain is a first-in, first-out queue whose memory comes and goes with its
// jobs, a chunk at a time.
type xPoolChain struct {
	first, last *xPoolChunk
	head, tail  int // the next slots to pop in first, and to push in last
	count       int
	spare       *xPoolChunk // a stack of empty chunks, which saves a steady load from allocating
	spares      int
}

type xPoolChunk struct {
	slots [xPoolChunkSize]xPoolJob
	next  *xPoolChunk
}

const xPoolChunkSize = 127 // With its link, a chunk is no larger than 128 jobs, and so fits an allocator size class.

const xPoolMaxSpares = 8 // Any further empty chunks are left to the garbage collector.

func (q *xPoolChain) len() int { return q.count }

func (q *xPoolChain) push(job *xPoolJob) { *q.add() = *job }

// add appends an empty slot, and returns it for the caller to fill.
func (q *xPoolChain) add() *xPoolJob {
	if q.last == nil || q.tail == xPoolChunkSize {
		chunk := q.spare
		if chunk == nil {
			chunk = &xPoolChunk{}
		} else {
			q.spare = chunk.next
			q.spares--
			chunk.next = nil
		}
		if q.last == nil {
			q.first = chunk
		} else {
			q.last.next = chunk
		}
		q.last = chunk
		q.tail = 0
	}
	q.tail++
	q.count++
	return &q.last.slots[q.tail-1]
}

// extend takes at most n adjacent free slots, and returns them. The queue must not be empty.
func (q *xPoolChain) extend(n int) []xPoolJob {
	slots := poolimpl.Prefix(q.last.slots[q.tail:], n)
	q.tail += len(slots)
	q.count += len(slots)
	return slots
}

// nextHasNoFuture reports whether there is a next job, and it has no future.
func (q *xPoolChain) nextHasNoFuture() bool {
	return q.count > 0 && q.first.slots[q.head].future == nil
}

// pop moves the oldest job into job, if there is one.
func (q *xPoolChain) pop(job *xPoolJob) bool {
	if q.count == 0 {
		return false
	}
	chunk := q.first
	*job = chunk.slots[q.head]
	chunk.slots[q.head] = xPoolJob{}
	q.head++
	q.count--
	if q.count == 0 {
		q.head, q.tail = 0, 0
	} else if q.head == xPoolChunkSize {
		q.first = chunk.next
		q.head = 0
		if q.spares < xPoolMaxSpares {
			chunk.next = q.spare
			q.spare = chunk
			q.spares++
		}
	}
	return true
}

// sweep removes the tombstones of cancelled tasks.
func (q *xPoolChain) sweep() {
	var job xPoolJob
	for range q.count {
		q.pop(&job)
		if !job.isTombstone() {
			q.push(&job)
		}
	}
}

// all yields the jobs, oldest first.
func (q *xPoolChain) all(yield func(*xPoolJob) bool) {
	chunk, i := q.first, q.head
	for range q.count {
		if i == xPoolChunkSize {
			chunk, i = chunk.next, 0
		}
		if !yield(&chunk.slots[i]) {
			return
		}
		i++
	}
}
