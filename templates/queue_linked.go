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
	spare       *xPoolChunk // a stack, which saves a steady load from allocating
	spares      int
}

type xPoolChunk struct {
	slots [xPoolChunkSize]xPoolJob
	next  *xPoolChunk
}

const xPoolChunkSize, xPoolMaxSpares = 127, 8

func (q *xPoolChain) len() int { return q.count }

func (q *xPoolChain) push(job *xPoolJob) { *q.add() = *job }

// add takes the next slot.
func (q *xPoolChain) add() *xPoolJob {
	if q.last == nil || q.tail == xPoolChunkSize {
		chunk := q.spare
		if chunk == nil {
			chunk = &xPoolChunk{}
		} else {
			q.spare, q.spares, chunk.next = chunk.next, q.spares-1, nil
		}
		if q.last == nil {
			q.first = chunk
		} else {
			q.last.next = chunk
		}
		q.last, q.tail = chunk, 0
	}
	q.tail++
	q.count++
	return &q.last.slots[q.tail-1]
}

// extend is add for at most n slots in a row. The queue must not be empty.
func (q *xPoolChain) extend(n int) []xPoolJob {
	slots := poolimpl.Prefix(q.last.slots[q.tail:], n)
	q.tail, q.count = q.tail+len(slots), q.count+len(slots)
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
	*job, chunk.slots[q.head] = chunk.slots[q.head], xPoolJob{}
	q.head++
	q.count--
	if q.count == 0 {
		q.head, q.tail = 0, 0
	} else if q.head == xPoolChunkSize {
		if q.first, q.head = chunk.next, 0; q.spares < xPoolMaxSpares {
			q.spare, q.spares, chunk.next = chunk, q.spares+1, q.spare
		}
	}
	return true
}

// sweep removes the tombstones of cancelled tasks.
func (q *xPoolChain) sweep() {
	var job xPoolJob
	for range q.count {
		if q.pop(&job); !job.isTombstone() {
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
		if i++; !yield(&chunk.slots[i-1]) {
			return
		}
	}
}
