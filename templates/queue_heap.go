//poolgen:if Heap

package templates

import (
	"cmp"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/poolimpl/inspection"
	"github.com/poolgen/poolgen/runtime/poolimpl/priorityqueue"
	"github.com/poolgen/poolgen/spec"
)

// Heap holds if the pool orders its queue by priority itself. A flow pool leaves that to the runtime.
func (o Options) Heap() bool { return o.NotFlow() && o.Spec.Queue.Kind == spec.Priority }

// Compared holds if priorities have no order but that of their method Compare.
func (o Options) Compared() bool { return o.Spec.Queue.Kind == spec.Priority && o.Funcs.KeyCompares }

var _ = bind[xPoolQueue, xPoolHeap](Options.Heap)

// ComparedInHeap holds if the pool orders such priorities itself. A flow pool leaves that to the runtime.
func (o Options) ComparedInHeap() bool { return o.Heap() && o.Compared() }

var _ = plug(Options.ComparedInHeap, &seam.Init, func(p *XPool) { p.queue.logTo(priorityqueue.NewPanicLog(&p.base.Lifecycle)) })

var _ = plug(Options.ComparedInHeap, &seam.CheckJob, func(job *xPoolJob) error { return priorityqueue.CheckPriority(job.key) })

type orderedJob struct {
	seq uint64 // order of arrival
}

// xPoolHeap yields the job with the lowest key, and equal ones in order of arrival.
// Each job has four children, which halves the cache misses of a binary heap.
type xPoolHeap struct {
	// The jobs are in pages, which are allocated as needed. One slice would be copied as
	// it grew, and that costs more than all other work on the heap.
	pages    []*[xPoolPageSize]xPoolJob
	count    int
	arrivals uint64
	panics   *priorityqueue.PanicLog // of Compare
}

const xPoolPageSize = 256

// precedes reports whether job starts before other.
func (q *xPoolHeap) precedes(job, other *xPoolJob) bool {
	if opt.Compared() {
		order := priorityqueue.Compare(q.panics, job.key, other.key)
		return order < 0 || order == 0 && job.seq < other.seq
	} else {
		less := cmp.Less(job.key, other.key)
		if less == cmp.Less(other.key, job.key) {
			return job.seq < other.seq
		}
		return less
	}
}

func (q *xPoolHeap) logTo(panics *priorityqueue.PanicLog) { q.panics = panics }

func (q *xPoolHeap) len() int { return q.count }

func (q *xPoolHeap) at(i int) *xPoolJob {
	return &q.pages[uint(i)/xPoolPageSize][uint(i)%xPoolPageSize]
}

// nextHasNoFuture reports whether there is a next job, and it has no future.
func (q *xPoolHeap) nextHasNoFuture() bool { return q.count > 0 && q.at(0).future == nil }

func (q *xPoolHeap) push(job *xPoolJob) {
	q.arrivals++
	job.seq = q.arrivals
	if q.count == len(q.pages)*xPoolPageSize {
		q.pages = append(q.pages, &[xPoolPageSize]xPoolJob{})
	}
	i := q.count
	hole := q.at(i)
	q.count++
	for i > 0 {
		i = (i - 1) / 4
		parent := q.at(i)
		if !q.precedes(job, parent) {
			break
		}
		*hole = *parent
		hole = parent
	}
	*hole = *job
}

// pop moves the first job into job, if there is one.
func (q *xPoolHeap) pop(job *xPoolJob) bool {
	if q.count == 0 {
		return false
	}
	*job = *q.at(0)
	q.count--
	last := q.at(q.count)
	q.sink(0, last)
	*last = xPoolJob{}
	q.trim()
	return true
}

// sink puts job, which is not in the heap, at i or as far below as it belongs.
func (q *xPoolHeap) sink(i int, job *xPoolJob) {
	hole := q.at(i)
	for first := 4*i + 1; first < q.count; first = 4*i + 1 {
		var best *xPoolJob
		rest := q.pages[uint(first)/xPoolPageSize][uint(first)%xPoolPageSize:]
		if len(rest) >= 4 && first+3 < q.count {
			// All four children are in one page. The best is found by arithmetic, since
			// the processor could not predict branches on these comparisons.
			left := poolimpl.Bit(q.precedes(&rest[1], &rest[0]))
			right := 2 + poolimpl.Bit(q.precedes(&rest[3], &rest[2]))
			child := left + (right-left)*poolimpl.Bit(q.precedes(&rest[right], &rest[left]))
			i, best = first+child, &rest[child]
		} else {
			i, best = first, &rest[0]
			for sibling := first + 1; sibling < first+4 && sibling < q.count; sibling++ {
				if q.precedes(q.at(sibling), best) {
					i, best = sibling, q.at(sibling)
				}
			}
		}
		if !q.precedes(best, job) {
			break
		}
		*hole = *best
		hole = best
	}
	*hole = *job
}

// trim frees the empty pages. It keeps one, which saves a steady load from allocating.
func (q *xPoolHeap) trim() {
	for last := len(q.pages) - 1; (last-1)*xPoolPageSize > q.count; last-- {
		q.pages[last] = nil
		q.pages = q.pages[:last]
	}
}

// sweep removes the tombstones of cancelled tasks.
func (q *xPoolHeap) sweep() {
	kept := 0
	for start := 0; start < q.count; start += xPoolPageSize {
		// Looking at a page's futures before acting on any lets their cache misses overlap.
		page := q.pages[start/xPoolPageSize]
		var tombstones [xPoolPageSize]bool
		for i := range page {
			tombstones[i] = page[i].isTombstone()
		}
		for i := 0; i < xPoolPageSize && start+i < q.count; i++ {
			job := page[i]
			page[i] = xPoolJob{}
			if !tombstones[i] {
				*q.at(kept) = job
				kept++
			}
		}
	}
	q.count = kept
	// Restore the order of the heap, from the last job that has a child back to the root.
	for i := (kept+2)/4 - 1; i >= 0; i-- {
		job := *q.at(i)
		q.sink(i, &job)
	}
	q.trim()
}

// all yields the jobs in order.
func (q *xPoolHeap) all(yield func(*xPoolJob) bool) {
	precedes := func(i, j int) bool { return q.precedes(q.at(i), q.at(j)) }
	inspection.WalkHeap(q.count, precedes, func(i int) bool { return yield(q.at(i)) })
}
