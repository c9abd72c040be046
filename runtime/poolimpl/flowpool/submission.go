package flowpool

import (
	"context"
	"errors"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
	"github.com/poolgen/poolgen/runtime/internal/list"
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/poolimpl/schedule"
)

// Submission links a future to its task in a flow pool. Tasks that have merged share a list of them.
type Submission[T, K, R any] struct {
	flow     *Dispatcher[T, K, R]
	future   *poolimpl.Future[R]
	due      schedule.Due    // as the submitter asked
	ctxDone  <-chan struct{} // the governing context's Done, which can be read under the lock
	deadline time.Duration   // that context's, on the pool's clock; 0 if it has none, or the pool has no breaker
	unwatch  func() bool     // keeps the end of that context from cancelling the task

	// The pool's lock guards these. Whoever takes the submission off its task settles the future.
	task          *flowqueue.Task[item[T, K, R], K]
	prev, next    *Submission[T, K, R]
	series        *schedule.Series                // nil unless the task is periodic
	waiters       int64                           // calls of Get that are under way, and of Done that were ever made
	proxy         *proxy[T, K, R]                 // stands for it while it is not in its task's list
	wanted        *wantedTime                     // its due time among those of a merged task
	wait          *list.Node[callerWait[T, K, R]] // set while it may expire
	priorAttempts int32                           // the attempts that came before the submission
	ctxUsed       bool                            // a run has had ctx, so the next needs a new one

	ctx poolimpl.Context // saves the first run an allocation
}

// Submit admits a task that ctx governs, or applies policy if the pool is full.
func (f *Dispatcher[T, K, R]) Submit(ctx context.Context, task T, future *poolimpl.Future[R], submission *Submission[T, K, R], policy poolimpl.Policy) error {
	n := incomingTask[T, K, R]{submission: submission}
	f.prepare(ctx, &n, task)
	// If a batch could wait for one that began earlier, two might wait for each other, though none of their tasks do.
	n.needsNewRun = f.spec.CoalesceRunning && f.spec.BatchSize > 0 && f.base.IsOwnCall(ctx)
	if n.needsNewRun && policy == poolimpl.Block {
		policy = poolimpl.Exceed // Even a short wait for room could end in joining a run.
	}
	future.SetContext(ctx)
	submission.flow = f
	submission.future = future
	submission.ctxDone = ctx.Done()
	submission.priorAttempts = int32(poolimpl.FirstAttempt(ctx) - 1)
	if submission.ctxDone == nil {
		return f.submit(ctx, &n, policy)
	}
	if f.spec.hasBreaker() {
		if deadline, ok := ctx.Deadline(); ok {
			submission.deadline = deadline.Sub(f.clock.Epoch())
		}
	}
	// The task's turn may never come, so the end of ctx cannot wait for that.
	unwatch := context.AfterFunc(ctx, func() { f.cancel(submission, byWatch) })
	submission.unwatch = unwatch
	err := f.submit(ctx, &n, policy)
	if err != nil {
		unwatch()
	} else if submission.isUnwanted() {
		f.cancel(submission, bySubmitter) // since the watch may have fired before the admission
	}
	return err
}

// Schedule admits a task that is due at some time. series is nil if it runs once.
func (f *Dispatcher[T, K, R]) Schedule(ctx context.Context, task T, due schedule.Due, series *schedule.Series, future *poolimpl.Future[R], submission *Submission[T, K, R], policy poolimpl.Policy) error {
	n := incomingTask[T, K, R]{submission: submission}
	values := schedule.ContextValues(ctx, &f.base.Root, due, series)
	f.prepare(values, &n, task)
	future.Origin = poolimpl.Scheduled
	submission.flow = f
	submission.future = future
	submission.due = due
	submission.series = series
	if series != nil {
		series.Context.InheritValues(values, &f.base.Root)
	}
	return f.submit(ctx, &n, policy)
}

// isUnwanted reports whether the submitter's context has ended.
func (s *Submission[T, K, R]) isUnwanted() bool {
	select {
	case <-s.ctxDone:
		return true
	default:
		return false
	}
}

// isUnwanted reports whether the context of each of its submitters has ended.
func (it *item[T, K, R]) isUnwanted() bool {
	for s := it.submissions; s != nil; s = s.next {
		if !s.isUnwanted() {
			return false
		}
	}
	return !it.fromExecute
}

// recipients returns who will get the outcome of a task whose list of submissions begins with s.
func (s *Submission[T, K, R]) recipients() poolimpl.Recipients {
	return s.addRecipients(poolimpl.Recipients{})
}

func (s *Submission[T, K, R]) addRecipients(to poolimpl.Recipients) poolimpl.Recipients {
	for ; s != nil; s = s.next {
		to = to.With(&s.future.Promise)
	}
	return to
}

// recipients returns who will get the outcome of the task. A caller of Execute watches no future.
func (it *item[T, K, R]) recipients() poolimpl.Recipients {
	return it.submissions.addRecipients(poolimpl.Recipients{Unwatched: it.fromExecute})
}

// sharesTask reports whether the task of s has another submitter. It runs under the lock.
func (s *Submission[T, K, R]) sharesTask() bool {
	return s.task.Value.fromExecute || s.prev != nil || s.next != nil
}

// join puts s first in the list of a task.
func (s *Submission[T, K, R]) join(task *flowqueue.Task[item[T, K, R], K]) {
	s.task = task
	s.prev, s.next = nil, task.Value.submissions
	task.Value.submissions = s
	if s.next != nil {
		s.next.prev = s
	}
	if run := task.Value.run; run != nil && run.waiter != nil {
		s.flow.base.AddToWait(run.waiter, &s.future.Promise)
	}
}

// leave takes s out of the list of its task.
func (s *Submission[T, K, R]) leave() {
	if s.prev == nil {
		s.task.Value.submissions = s.next
	} else {
		s.prev.next = s.next
	}
	if s.next != nil {
		s.next.prev = s.prev
	}
	s.task, s.prev, s.next = nil, nil, nil
}

// detachSubmissions takes the submissions off the task, after which Cancel leaves them alone. They stay a list.
func (it *item[T, K, R]) detachSubmissions() {
	for s := it.submissions; s != nil; s = s.next {
		s.task = nil
	}
}

// withDeadline adds the submitter's deadline, if that has passed, to the failure of a run that it shared
// with others. The handler could not tell, since its context does not carry any submitter's deadline.
func (s *Submission[T, K, R]) withDeadline(failure error, shared bool) error {
	if failure == nil || !shared || poolimpl.ErrorIs(failure, context.DeadlineExceeded) {
		return failure
	}
	if errors.Is(s.future.ContextErr(), context.DeadlineExceeded) {
		return poolimpl.WithLastFailure(failure, context.DeadlineExceeded)
	}
	return failure
}

// finish gives the future its error, and stops watching the context. The lock must be free.
func (s *Submission[T, K, R]) finish(err error, ran bool) {
	if s.unwatch != nil {
		s.unwatch()
		s.unwatch = nil
	}
	s.future.Finish(err, ran)
}

// fail settles the future of a task that will not run again.
func (s *Submission[T, K, R]) fail(err error) {
	if delivery, isDelivered := s.future.Context().(*poolimpl.DeliveryContext); isDelivered {
		delivery.Dropped = true
	}
	s.finish(err, false)
	s.future.Settle()
}
