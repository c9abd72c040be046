package templates

import (
	"cmp"
	"slices"
)

// [!optScheduled] xPoolHeap yields the job with the lowest key, and equal ones in order of arrival.
// [optScheduled] xPoolHeap yields the job that is due first, and equal ones in order of arrival.
// Each job has four children, which halves the cache misses of a binary heap.
type xPoolHeap struct {
	jobs     []xPoolJob
	arrivals uint64
	peak     int // the most jobs since memory was last given back
}

func (job *xPoolJob) precedes(other *xPoolJob) bool {
	if optScheduled {
		return job.due < other.due || job.due == other.due && job.seq < other.seq
	} else {
		return cmp.Less(job.key, other.key) || !cmp.Less(other.key, job.key) && job.seq < other.seq
	}
}

func (q *xPoolHeap) len() int { return len(q.jobs) }

// first returns the job that pop would, or nil.
//
//poolgen:if optScheduled
func (q *xPoolHeap) first() *xPoolJob {
	if len(q.jobs) == 0 {
		return nil
	}
	return &q.jobs[0]
}

func (q *xPoolHeap) push(job *xPoolJob) {
	q.arrivals++
	job.seq = q.arrivals
	hole := len(q.jobs)
	if q.jobs = append(q.jobs, *job); hole == q.peak {
		q.peak++
	}
	for hole > 0 {
		parent := (hole - 1) / 4
		if !job.precedes(&q.jobs[parent]) {
			break
		}
		q.jobs[hole] = q.jobs[parent]
		hole = parent
	}
	q.jobs[hole] = *job
}

// pop moves the first job into job, if there is one.
func (q *xPoolHeap) pop(job *xPoolJob) bool {
	last := len(q.jobs) - 1
	if last < 0 {
		return false
	}
	*job = q.jobs[0]
	q.jobs[0] = q.jobs[last]
	q.jobs[last] = xPoolJob{}
	if q.jobs = q.jobs[:last]; last > 0 {
		q.sink(0)
	}
	q.trim()
	return true
}

// sink moves the job at hole down to its place.
func (q *xPoolHeap) sink(hole int) {
	job := q.jobs[hole]
	for first := 4*hole + 1; first < len(q.jobs); first = 4*hole + 1 {
		best := first
		for child := first + 1; child < first+4 && child < len(q.jobs); child++ {
			if q.jobs[child].precedes(&q.jobs[best]) {
				best = child
			}
		}
		if !q.jobs[best].precedes(&job) {
			break
		}
		q.jobs[hole] = q.jobs[best]
		hole = best
	}
	q.jobs[hole] = job
}

// trim gives back the memory of a burst that has passed.
func (q *xPoolHeap) trim() {
	if q.peak > 1024 && len(q.jobs) < q.peak/4 {
		q.jobs, q.peak = slices.Clone(q.jobs), len(q.jobs)
	}
}

// sweep removes the shells of cancelled tasks.
func (q *xPoolHeap) sweep() {
	q.jobs = slices.DeleteFunc(q.jobs, func(job xPoolJob) bool { return job.withdrawn() })
	for i := (len(q.jobs)+2)/4 - 1; i >= 0; i-- {
		q.sink(i)
	}
	q.trim()
}
