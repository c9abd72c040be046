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

// obeyMarks applies a pools.Permanent or pools.RetryAfter in the failure. It wraps the error, so
// that no other pool acts on them again.
func (fate *fate[R]) obeyMarks() {
	advice, marked := marks.In(fate.Err)
	if marked {
		fate.Err = &marks.Handled{Err: fate.Err}
	}
	fate.final = fate.final || advice.Permanent
	fate.toldToWait = advice.HasDelay
	fate.delay = advice.Delay
}

// judgeLocked decides, under the lock, whether each undecided task of r runs again and when.
func (f *Dispatcher[T, K, R]) judgeLocked(r *Run[T, K, R]) {
	spec := f.limits
	part := rand.Float64() // one for all, so that tasks which fail together back off together
	for i, t := range r.queued.Tasks {
		fate := &r.fates[i]
		it := &t.Value
		runs := it.runs + 1
		switch {
		case fate.stage != noticed: // it is decided already
		case fate.final || runs-it.uncounted >= spec.Attempts || f.isEndingRetries():
			endRetries(t, fate)
		case !f.mayRunAgain(t):
			fate.attemptsLeft = true
			endRetries(t, fate)
		default:
			fate.stage = toRetry
			if r.queued.Resumed() {
				fate.delay = 0
			} else if !fate.toldToWait {
				fate.delay = spec.backoff(runs, part)
			}
		}
	}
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
func (it *item[T, K, R]) isGivenUp() bool { return it.givenUp || it.isAbandoned() }

// endRetries makes the run that t has just had its last. It runs under the lock.
func endRetries[T, K, R any](t *flowqueue.Task[item[T, K, R], K], fate *fate[R]) {
	fate.stage = toEnd
	fate.givenUp = fate.Err != nil && t.Value.isGivenUp()
	if t.Value.merged {
		t.Value.seal()
	}
}

// lastError returns the error of a task whose submitters gave it up during its last run. It has
// both the end of their context and the latest failure that is not merely that.
func (r *Run[T, K, R]) lastError(it *item[T, K, R], fate *fate[R]) error {
	ctx := r.Context()
	switch {
	case it.failure == nil && !fate.attemptsLeft:
		return fate.Err
	case isEndOf(ctx, fate.Err):
		return poolimpl.WithLastFailure(it.failure, fate.Err)
	case fate.attemptsLeft && it.tickets != nil:
		return poolimpl.WithLastFailure(fate.Err, it.tickets.future.CancelError())
	default:
		return fate.Err
	}
}

// isEndOf reports whether ctx has ended, and err is or wraps its error or cause.
func isEndOf(ctx context.Context, err error) bool {
	if ctx.Err() == nil {
		return false
	}
	return poolimpl.ErrorIs(err, ctx.Err()) || poolimpl.ErrorIs(err, context.Cause(ctx))
}

// announceRetry gives a failure that will be retried to the retry hook, or else to the log.
func (f *Dispatcher[T, K, R]) announceRetry(r *Run[T, K, R], it *item[T, K, R], fate *fate[R]) {
	joint := r.jointFailureOf(fate)
	switch {
	case f.config.OnRetry != nil:
		f.base.CallHook("hooks.retry", func() { f.config.OnRetry(poolimpl.HookContext(r.Context()), it.task, fate.Err, fate.delay) })
	case joint == nil:
		f.base.Reporter().Retrying("task", fate.Err, poolimpl.TaskAttr(it.task), it.runs+1, fate.delay)
	case !joint.loggedRetry:
		joint.loggedRetry = true
		f.base.Reporter().Retrying("batch", fate.Err, joint.size, it.runs+1, fate.delay)
	}
}

// overrule makes a failure the last after all, if its task was given up or the pool stopped
// while the hook ran. It reports whether any was.
func (f *Dispatcher[T, K, R]) overrule(r *Run[T, K, R]) (overruled bool) {
	for i, t := range r.queued.Tasks {
		fate := &r.fates[i]
		if fate.stage != retrying {
			continue
		}
		// A shutdown ends unbounded back-offs early, which a delay from pools.RetryAfter does not allow.
		if !f.mayRunAgain(t) || (fate.toldToWait && f.isEndingRetries()) {
			fate.attemptsLeft = true
			endRetries(t, fate)
			overruled = true
		}
	}
	return overruled
}

// requeue makes a task of r back off after its failure.
func (f *Dispatcher[T, K, R]) requeue(r *Run[T, K, R], t *flowqueue.Task[item[T, K, R], K], fate *fate[R]) {
	it := &t.Value
	if t.Periodic {
		it.tickets.series.Begin(t.Due)
	}
	it.runs++
	it.failure = fate.Err
	it.toldToWait = fate.toldToWait
	it.joint = r.jointFailureOf(fate)
	for ticket := it.tickets; ticket != nil; ticket = ticket.next {
		ticket.tellCall(fate.Err)
	}
	f.retried++

	due := instant.Later(r.ended, fate.delay)
	if r.queued.Resumed() || f.isEndingRetries() { // either may have come while the hook ran
		due = r.ended
	}
	absorbed := f.queue.Again(t, due)
	if absorbed != nil {
		lost := f.merge(t, absorbed)
		if f.base.HasDropHook() {
			f.dropLater([]unfinished[T, K, R]{{task: lost, reason: pools.ErrCoalesced}})
		}
	}
}

// tellCall gives a failure that is being retried to the bulk call that waits for t, if one does.
func (t *Submission[T, K, R]) tellCall(failure error) {
	if bulk, inBulk := t.future.Context().(*poolimpl.BulkContext); inBulk {
		bulk.Call.TaskRetried(failure)
	}
}
