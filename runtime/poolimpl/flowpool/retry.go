package flowpool

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
	"github.com/poolgen/poolgen/runtime/internal/instant"
	"github.com/poolgen/poolgen/runtime/internal/marks"
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/poolimpl/schedule"
	"github.com/poolgen/poolgen/runtime/pools"
)

// backoff returns the delay after failure number n. part is from 0 to 1, and says how much of the
// jitter to subtract.
func (s *Spec) backoff(n int, part float64) time.Duration {
	delay := s.MaxBackoff
	if doublings := min(n-1, 63); s.Backoff <= s.MaxBackoff>>doublings {
		delay = s.Backoff << doublings
	}
	if less := float64(delay) * s.Jitter * part; less < float64(delay) {
		return delay - min(time.Duration(less), delay)
	}
	return 0
}

// freeThrottledRuns is how many throttled runs of a task spend no attempt. Without a bound, a task that is
// always throttled would never end.
const freeThrottledRuns = 100

// applyMarks reads the marks on the failure. It wraps the error, so that no other pool acts on those
// that this one obeys. A pool without retry obeys only pools.Throttled.
func (o *outcome[R]) applyMarks(retries bool) {
	advice, marked := marks.In(o.Err)
	o.exited = poolimpl.IsGoexit(o.Err)
	// An inner pool's wrapper is wrapped too, since poolnats removes the outermost one as this pool's.
	if (retries && marked) || advice.Throttled || marks.IsHandled(o.Err) {
		o.Err = &marks.Handled{Err: o.Err, OnlyThrottled: !retries}
	}
	o.advice = advice
	o.final = o.final || advice.Permanent
}

// decideRetriesLocked decides, under the lock, whether each undecided task of r runs again and when.
func (f *Dispatcher[T, K, R]) decideRetriesLocked(r *Run[T, K, R]) {
	part := rand.Float64() // one for all, so that tasks which fail together back off together
	for i, t := range r.queued.Tasks {
		outcome := &r.outcomes[i]
		switch {
		case outcome.stage != afterHookCalled: // it is decided already
		case outcome.final || f.isEndingRetries() || !f.planRetry(r, t.Value.history(), outcome, part):
			f.endRetries(t, outcome)
		case !f.mayRunAgain(t):
			outcome.attemptsLeft = true
			f.endRetries(t, outcome)
		default:
			outcome.stage = toRetry
		}
	}
}

// planRetry sets the delay after a failure of r, given the task's earlier ones. It reports whether the
// task has an attempt left, and the time for it. part is as for backoff.
func (f *Dispatcher[T, K, R]) planRetry(r *Run[T, K, R], earlier failures, outcome *outcome[R], part float64) bool {
	spec, advice := f.limits, outcome.advice
	switch {
	case r.queued.Resumed():
		outcome.delay = 0
	case advice.HasDelay || advice.Pause > 0:
		outcome.delay = max(advice.Delay, advice.Pause)
	default:
		outcome.delay = spec.backoff(earlier.count-earlier.throttled+1, part)
	}
	outcome.spendsNoAttempt = advice.Pause > 0 && earlier.throttled < freeThrottledRuns
	if !outcome.spendsNoAttempt && earlier.count-earlier.uncounted+1 >= spec.Attempts {
		return false
	}
	firstRun := earlier.firstRun
	if earlier.count == 0 {
		firstRun = r.began
	}
	return spec.RetryWithin == 0 || instant.Later(r.ended, outcome.delay) <= instant.Later(firstRun, spec.RetryWithin)
}

// isEndingRetries reports whether a shutdown has made each task's next failure its last.
func (f *Dispatcher[T, K, R]) isEndingRetries() bool {
	return f.limits.Attempts == pools.Unbounded && f.base.State() != pools.Running
}

// mayRunAgain reports whether anybody still wants the task, and the pool will still run it.
func (f *Dispatcher[T, K, R]) mayRunAgain(t *flowqueue.Task[item[T, K, R], K]) bool {
	if f.base.HasStopped() || t.Value.isGivenUp() {
		return false
	}
	return !t.Periodic || schedule.Repeats(&f.base.Lifecycle)
}

// isGivenUp reports whether all the submitters of an active task have given it up. It runs under the lock.
func (it *item[T, K, R]) isGivenUp() bool { return it.givenUp || it.isUnwanted() }

// endRetries makes the run that t has just had its last. It runs under the lock.
func (f *Dispatcher[T, K, R]) endRetries(t *flowqueue.Task[item[T, K, R], K], outcome *outcome[R]) {
	f.queue.Seal(t)
	outcome.stage = toEnd
	outcome.givenUp = outcome.Err != nil && t.Value.isGivenUp()
	if t.Value.merged {
		t.Value.detachSubmissions()
	}
}

// lastError returns the error of a task whose submitters gave it up during its last run. It has
// both the end of their context and the latest failure that is not merely that.
func (r *Run[T, K, R]) lastError(it *item[T, K, R], outcome *outcome[R]) error {
	ctx := r.Context()
	switch {
	case it.failures == nil && !outcome.attemptsLeft:
		return outcome.Err
	case isEndOf(ctx, outcome.Err):
		return poolimpl.WithLastFailure(it.lastFailure(), outcome.Err)
	case outcome.attemptsLeft && it.submissions != nil:
		return poolimpl.WithLastFailure(outcome.Err, it.submissions.future.CancelError())
	default:
		return outcome.Err
	}
}

// isEndOf reports whether ctx has ended, and err is or wraps its error or cause.
func isEndOf(ctx context.Context, err error) bool {
	if ctx.Err() == nil {
		return false
	}
	return poolimpl.ErrorIs(err, ctx.Err()) || poolimpl.ErrorIs(err, context.Cause(ctx))
}

// reportRetry gives a failure that will be retried to the retry hook, or else to the log.
func (f *Dispatcher[T, K, R]) reportRetry(r *Run[T, K, R], it *item[T, K, R], outcome *outcome[R]) {
	joint := r.jointFailureOf(outcome)
	switch {
	case f.config.OnRetry != nil:
		f.base.CallHook("hooks.retry", func() { f.config.OnRetry(poolimpl.HookContext(r.Context()), it.task, outcome.Err, outcome.delay) })
	case joint == nil:
		f.base.Reporter().Retrying("task", outcome.Err, poolimpl.TaskAttr(it.task), it.failedRuns()+1, outcome.delay)
	case !joint.loggedRetry:
		joint.loggedRetry = true
		f.base.Reporter().Retrying("batch", outcome.Err, joint.size, it.failedRuns()+1, outcome.delay)
	}
}

// revokeRetries makes a failure the last after all, if its task was given up or the pool stopped
// while the hook ran. It reports whether any was.
func (f *Dispatcher[T, K, R]) revokeRetries(r *Run[T, K, R]) (revoked bool) {
	for i, t := range r.queued.Tasks {
		outcome := &r.outcomes[i]
		if outcome.stage != retrying {
			continue
		}
		// A shutdown ends unbounded back-offs early, which a delay from pools.RetryAfter does not allow.
		if !f.mayRunAgain(t) || (outcome.advice.HasDelay && f.isEndingRetries()) {
			outcome.attemptsLeft = true
			f.endRetries(t, outcome)
			revoked = true
		}
	}
	return revoked
}

// requeue makes a task of r back off after its failure.
func (f *Dispatcher[T, K, R]) requeue(r *Run[T, K, R], t *flowqueue.Task[item[T, K, R], K], outcome *outcome[R]) {
	it := &t.Value
	if t.Periodic {
		it.submissions.series.Begin(t.Due)
	}
	r.recordFailure(it, outcome)
	for submission := it.submissions; submission != nil; submission = submission.next {
		submission.notifyBulkCall(outcome.Err)
		if siblings := submission.siblings(); siblings != nil {
			siblings.soonest = nil
		}
	}
	f.retried++

	due := instant.Later(r.ended, outcome.delay)
	if r.queued.Resumed() || f.isEndingRetries() { // either may have come while the hook ran
		due = r.ended
	}
	// Without keys that run one task at a time, the task that t merges with may be backing off too.
	if other := t.Group.Waiting(); other != nil && other.BackingOff() {
		due = max(due, other.Due)
		it.failures.hasRetryAfter = it.failures.hasRetryAfter || other.Value.failures.hasRetryAfter
	}
	absorbed := f.queue.Again(t, due)
	if absorbed != nil {
		const weightFits = true // since the pool has held both weights until now
		lost := f.merge(t, absorbed, weightFits)
		if f.base.HasDropHook() {
			f.dropLater([]removedTask[T, K, R]{{task: lost, reason: pools.ErrCoalesced}})
		}
	}
	if f.spec.MaxWait > 0 {
		it.moveAllToProxy() // They had to stay listed while they could expire.
	}
}

// recordFailure adds a failure of r, which is to be retried, to those of a task.
func (r *Run[T, K, R]) recordFailure(it *item[T, K, R], outcome *outcome[R]) {
	if it.failures == nil {
		it.failures = &failures{firstRun: r.began}
	}
	history := it.failures
	history.count++
	if outcome.spendsNoAttempt {
		history.uncounted++
		history.throttled++
	}
	history.last = outcome.Err
	history.joint = r.jointFailureOf(outcome)
	history.hasRetryAfter = outcome.advice.HasDelay
}

// notifyBulkCall gives a failure that is being retried to the bulk call that waits for s, if one does.
func (s *Submission[T, K, R]) notifyBulkCall(failure error) {
	if bulk, inBulk := s.future.Context().(*poolimpl.BulkContext); inBulk {
		bulk.Call.TaskRetried(failure)
	}
}
