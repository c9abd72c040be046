package flowpool

import (
	"context"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
	"github.com/poolgen/poolgen/runtime/internal/instant"
	"github.com/poolgen/poolgen/runtime/internal/marks"
	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// outcome is what becomes of one task of a run.
type outcome[R any] struct {
	result R
	poolimpl.Failure
	advice marks.Advice  // what the marks on its error say
	delay  time.Duration // the back-off before its next run
	stage  stage

	final           bool // it is not to be retried
	exited          bool // its error is that of runtime.Goexit
	wholeBatch      bool // its error is that of the whole batch
	spendsNoAttempt bool // it was throttled, and is to run again at no cost
	givenUp         bool // its submitters had all given it up when it failed
	attemptsLeft    bool // it would have run again, had it not been given up or the pool stopped
}

// stage says how far a task has got after its run. It advances before each hook is called, so if
// runtime.Goexit ends the goroutine there, the next one goes on from that point and no hook runs twice.
type stage uint8

const (
	running         stage = iota
	ran                   // it has its outcome
	afterHookCalled       // the after hook has been called
	toRetry               // it is to run again
	retrying              // the retry hook has been called
	toEnd                 // it has had its last run
	ended                 // its futures are finished, and a failure is reported
)

// set gives a task the outcome of its run.
func (o *outcome[R]) set(result R, failure poolimpl.Failure) {
	o.result = result
	o.Failure = failure
	o.stage = ran
	o.final = failure.Panicked
}

// FinishAndLock ends each task of r or queues it again, and returns with the lock held. r may be
// nil. The caller then takes another run, or lowers Active and balances the pool.
func (f *Dispatcher[T, K, R]) FinishAndLock(r *Run[T, K, R]) {
	b := f.base
	switch {
	case r == nil:
		b.Lock()
		return
	case r.ignoresSuccess:
		t := r.queued.Tasks[0]
		if !b.TryLock() { // This is Lock written out, since the compiler does not inline that.
			b.LockContended()
		}
		b.Completed++
		f.queue.Done(t)
		f.recycleTask(t)
		f.recycle(r)
		return
	case r.skipped:
		b.Lock()
		f.dropCancelled(r)
		f.advanceIfNeeded()
		f.queue.Refund(&r.queued)
		if f.spec.hasBreaker() {
			f.queue.Record(&r.queued, flowqueue.Inconclusive, f.clock.Now())
		}
	default:
		f.decideRetries(r)
		f.logBreakerChanges(r)
		f.runHooks(r)
		b.Lock()
		// The hooks ran without the lock, so a task may have been cancelled or the pool stopped.
		for f.revokeRetries(r) {
			b.Unlock()
			f.runHooks(r)
			b.Lock()
		}
		if f.spec.hasBreaker() {
			f.recordVerdict(r)
		}
		if f.controller != nil {
			f.adapt(r)
		}
		f.requeueOrSettle(r)
		f.failBehindExhaustedBreaker(r)
	}
	f.releaseOutcomes(r)
	f.recycle(r)
}

// decideRetries runs the after hook of a batch, and decides which tasks of r run again.
func (f *Dispatcher[T, K, R]) decideRetries(r *Run[T, K, R]) {
	needsLock := false
	for i, t := range r.queued.Tasks {
		outcome := &r.outcomes[i]
		if outcome.stage == ran {
			outcome.stage = afterHookCalled
			if f.config.After != nil {
				f.runAfter(r, t.Value.task, outcome)
			}
		}
		if outcome.stage != afterHookCalled {
			continue
		}
		if outcome.HookFailed {
			r.failed = true
			outcome.final = true
			outcome.wholeBatch = false
		}
		outcome.final = outcome.final || outcome.Err == nil || !r.returned
		// A cancellation changes the list of submissions only if the task has merged, so any other
		// task can end without the lock.
		if outcome.final && !t.Value.merged {
			outcome.stage = toEnd
		} else {
			needsLock = true
		}
	}
	if r.failed {
		r.applyMarks()
	}
	// A breaker or a pause has to take effect before the hooks run, since those may be slow.
	mayChangeBreaker := f.spec.hasBreaker() && (r.failed || r.queued.IsProbe())
	if !needsLock && !mayChangeBreaker && r.pause == 0 {
		return
	}
	f.base.Lock()
	defer f.base.WakeAndUnlock()
	f.decideRetriesLocked(r)
	if mayChangeBreaker || r.pause > 0 {
		f.holdBackAfter(r)
	}
}

// holdBackAfter applies what r means for the tasks that wait: a breaker's verdict, and the pause that
// pools.Throttled has asked for. It runs under the lock.
func (f *Dispatcher[T, K, R]) holdBackAfter(r *Run[T, K, R]) {
	f.advance()
	if r.pause > 0 && !r.queued.Resumed() {
		f.queue.PauseKeyOf(&r.queued, instant.Later(r.ended, r.pause))
	}
	r.pause = 0
	if f.spec.hasBreaker() {
		f.recordVerdict(r)
	}
	f.base.Balance()
}

// applyMarks looks for pools.Permanent, pools.RetryAfter and pools.Throttled in each failure of r, once.
func (r *Run[T, K, R]) applyMarks() {
	if r.marksApplied {
		return
	}
	r.marksApplied = true
	for i := range r.outcomes {
		if outcome := &r.outcomes[i]; outcome.Err != nil {
			outcome.applyMarks(r.flow.spec.Retries())
			r.pause = max(r.pause, outcome.advice.Pause)
		}
	}
}

// runHooks runs the retry and error hooks for the tasks of r, and finishes the futures of those
// that end. The lock must be free.
func (f *Dispatcher[T, K, R]) runHooks(r *Run[T, K, R]) {
	for i, t := range r.queued.Tasks {
		outcome := &r.outcomes[i]
		switch outcome.stage {
		case toRetry:
			outcome.stage = retrying
			f.reportRetry(r, &t.Value, outcome)
		case toEnd:
			outcome.stage = ended
			f.finishTask(r, t, outcome)
		}
	}
}

// finishTask finishes the futures of a task that has had its last run, and reports its failure. For a
// periodic task, that is the last run of one period, and the future stays open.
func (f *Dispatcher[T, K, R]) finishTask(r *Run[T, K, R], t *flowqueue.Task[item[T, K, R], K], outcome *outcome[R]) {
	it := &t.Value
	if outcome.givenUp && !t.Periodic {
		outcome.Err = r.lastError(it, outcome)
	}
	report := false
	if t.Periodic {
		series := it.submissions.series
		defer series.AskCalendar(&f.base.Lifecycle, func(err error) { f.report(r.Context(), it.task, err, nil) })
		if outcome.Err != nil {
			report, *series.LossField() = f.base.DecideFailure(it.task, outcome.Failure, it.submissions.recipients())
		}
	} else if outcome.Err != nil || it.submissions != nil {
		report = f.finishFutures(it, outcome.result, outcome.Failure)
	}
	if report {
		f.report(r.Context(), it.task, outcome.Err, r.jointFailureOf(outcome))
	}
}

// finishFutures gives the futures of a task its outcome, and reports whether a failure is to be reported.
func (f *Dispatcher[T, K, R]) finishFutures(it *item[T, K, R], result R, failure poolimpl.Failure) (report bool) {
	var lost *poolimpl.Loss
	// A task from Submit has no submission left if its caller has settled its own future.
	if failure.Err != nil && (it.fromExecute || it.submissions != nil) {
		report, lost = f.base.DecideFailure(it.task, failure, it.recipients())
	}
	shared := it.merged || f.base.Batcher() != nil
	for submission := it.submissions; submission != nil; submission = submission.next {
		submission.future.Result = result
		submission.finish(poolimpl.WithLoss(submission.withDeadline(failure.Err, shared), lost), true)
	}
	return report
}

// report gives a failure to the error hook, or else to the log. ctx is that of the task's run, and
// joint is nil unless the failure is that of a whole batch.
func (f *Dispatcher[T, K, R]) report(ctx context.Context, task T, err error, joint *jointFailure) {
	switch {
	case f.config.OnError != nil:
		f.base.CallHook("hooks.error", func() { f.config.OnError(poolimpl.HookContext(ctx), task, err) })
	case joint == nil:
		f.base.LogFailure(task, err)
	case !joint.loggedFailure:
		joint.loggedFailure = true
		f.base.Reporter().FailedWith("batch", err, joint.size)
	}
}

// requeueOrSettle queues the tasks of r that run again, and counts and settles the others.
func (f *Dispatcher[T, K, R]) requeueOrSettle(r *Run[T, K, R]) {
	b := f.base
	if r.called {
		f.batches++
	}
	for i, t := range r.queued.Tasks {
		outcome := &r.outcomes[i]
		it := &t.Value
		it.run = nil
		f.returnPlaces(it)
		if outcome.stage == retrying {
			f.requeue(r, t, outcome)
			if it.mergeState != nil && f.limits.Scheduled {
				f.postpone(t) // since the submitter that wanted this run may have left during it
			}
			continue
		}
		b.Completed += uint64(t.Size())
		if outcome.Err != nil {
			b.Failed++
		}
		if f.config.Stopwatch != nil {
			f.config.Stopwatch.Record(t.Due, r.began, r.ended)
		}
		if t.Periodic && f.rearm(t, outcome) {
			continue
		}
		if it.submissions != nil {
			it.detachSubmissions()
			it.settle()
		}
		if it.bundle != nil {
			f.spareBundles.put(it.bundle)
		}
		f.queue.Done(t)
		f.recycleTask(t)
	}
}

// settle settles the futures of a task whose submissions have been detached.
func (it *item[T, K, R]) settle() {
	for submission := it.submissions; submission != nil; {
		next := submission.next
		submission.prev, submission.next = nil, nil
		submission.future.Settle()
		submission = next
	}
}
