//poolgen:if HeapScheduled

package templates

import (
	"context"
	"time"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/poolimpl/schedule"
)

var _ = bind[xPoolQueue, xPoolDueQueue](Options.HeapScheduled)

// xPoolDueQueue yields the job that is due first, and equal ones in order of arrival.
type xPoolDueQueue struct {
	tasks schedule.Queue[XFuture, xPoolBareJob]
}

// xPoolBareJob is what the queue keeps of a job that has no future. Of any other it keeps only the future.
type xPoolBareJob struct {
	task xPoolTask
	ctx  context.Context
}

func (q *xPoolDueQueue) len() int { return q.tasks.Len() }

func (q *xPoolDueQueue) push(job *xPoolJob) {
	if job.future != nil {
		q.tasks.PushFuture(job.due, job.future)
	} else {
		q.tasks.PushJob(job.due, xPoolBareJob{task: job.task, ctx: pick(opt.Context(), job.ctx, nil)})
	}
}

// first returns the due time and the future, if any, of the job that pop would. There must be one.
func (q *xPoolDueQueue) first() (time.Duration, *XFuture) { return q.tasks.First() }

// pop moves the first job into job, if there is one.
func (q *xPoolDueQueue) pop(job *xPoolJob) bool {
	if q.tasks.Len() == 0 {
		return false
	}
	var bare xPoolBareJob
	due, future := q.tasks.Pop(&bare)
	*job = xPoolJob{task: bare.task, ctx: pick(opt.Context(), bare.ctx, nil), future: future}
	job.due = due
	return true
}

// sweep removes the tombstones of cancelled tasks.
func (q *xPoolDueQueue) sweep() { q.tasks.Sweep((*XFuture).hasLeftQueue) }

// move gives each job that has a future the due time that newDue returns for it.
func (q *xPoolDueQueue) move(newDue func(*XFuture) time.Duration) { q.tasks.Move(newDue) }

// countDue returns how many of the tasks are due by now.
func (q *xPoolDueQueue) countDue(now time.Duration) int {
	return q.tasks.CountDue(now, (*XFuture).hasLeftQueue)
}

// all yields the jobs in order, each with only its task and its future.
func (q *xPoolDueQueue) all(yield func(*xPoolJob) bool) {
	var job xPoolJob
	q.tasks.All(func(future *XFuture, bare xPoolBareJob) bool {
		job = xPoolJob{task: bare.task, future: future}
		return yield(&job)
	})
}

// hasLeftQueue reports whether the entry that f has in the queue is a tombstone.
func (f *XFuture) hasLeftQueue() bool { return f.core.Phase != poolimpl.Queued }
