package schedule

import (
	"iter"
	"time"
)

// Queue has the tasks of a scheduled pool, by due time and then by arrival. F is the pool's future, and
// J is a job that has none. The zero value is empty.
//
// A future holds its task while that is queued, so its entry needs no room for a job. The two kinds
// therefore have a heap each, and the next task is at the top of one of them. A timer wheel in front
// of the heaps gains too little, since most of a Cancel is cache misses.
type Queue[F, J any] struct {
	futures  turnHeap[*F]
	jobs     turnHeap[J]
	arrivals uint64
}

// Len returns the number of entries, tombstones included.
func (q *Queue[F, J]) Len() int { return q.futures.count + q.jobs.count }

// PushFuture adds a task that its future holds.
func (q *Queue[F, J]) PushFuture(due time.Duration, future *F) {
	q.arrivals++
	q.futures.push(turn{due, q.arrivals}, future)
}

// PushJob adds a task that has no future.
func (q *Queue[F, J]) PushJob(due time.Duration, job J) {
	q.arrivals++
	q.jobs.push(turn{due, q.arrivals}, job)
}

// First returns the due time of the next task, and its future or nil. The queue must not be empty.
func (q *Queue[F, J]) First() (due time.Duration, future *F) {
	if q.jobIsFirst() {
		return q.jobs.at(0).due, nil
	}
	first := q.futures.at(0)
	return first.due, first.value
}

// Pop removes the next task. It returns what First would, and moves a task that has no future into job.
func (q *Queue[F, J]) Pop(job *J) (due time.Duration, future *F) {
	due, future = q.First()
	if future != nil {
		q.futures.removeFirst()
	} else {
		*job = q.jobs.at(0).value
		q.jobs.removeFirst()
	}
	return due, future
}

func (q *Queue[F, J]) jobIsFirst() bool {
	if q.jobs.count == 0 {
		return false
	}
	return q.futures.count == 0 || q.jobs.at(0).precedes(q.futures.at(0).turn)
}

// Sweep removes the tombstones.
func (q *Queue[F, J]) Sweep(isTombstone func(*F) bool) { q.futures.removeAll(isTombstone) }

// Move gives each task that has a future the due time that newDue returns for it.
func (q *Queue[F, J]) Move(newDue func(*F) time.Duration) {
	for i := range q.futures.count {
		e := q.futures.at(i)
		e.due = newDue(e.value)
	}
	q.futures.restoreOrder()
}

// CountDue returns how many tasks are due by now, without the tombstones.
func (q *Queue[F, J]) CountDue(now time.Duration, isTombstone func(*F) bool) int {
	never := func(J) bool { return false }
	return q.futures.countDue(0, now, isTombstone) + q.jobs.countDue(0, now, never)
}

// All yields the tasks in the order of Pop, tombstones too. Each is either a future or a job.
func (q *Queue[F, J]) All(yield func(future *F, job J) bool) {
	nextFuture, stop := iter.Pull(q.futures.inOrder)
	defer stop()
	var noJob J
	future, more := nextFuture()
	for job := range q.jobs.inOrder {
		for ; more && future.precedes(job.turn); future, more = nextFuture() {
			if !yield(future.value, noJob) {
				return
			}
		}
		if !yield(nil, job.value) {
			return
		}
	}
	for more && yield(future.value, noJob) {
		future, more = nextFuture()
	}
}
