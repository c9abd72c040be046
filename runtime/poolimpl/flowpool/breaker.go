package flowpool

import (
	"log/slog"

	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
	"github.com/poolgen/poolgen/runtime/pools"
)

// The flow queue has the breakers. This file tells them what each run has shown, and reports what they do.

func (s *Spec) hasBreaker() bool { return s.Breaker.Failures > 0 || s.KeyBreaker.Failures > 0 }

// breakerChanges is what a run has done to the breakers of the pool and of its key.
type breakerChanges[K any] struct {
	ofPool, ofKey flowqueue.BreakerChange
	key           K
	failure       error
}

// recordVerdict gives the breakers the verdict of r, unless they have it. It runs under the lock.
func (f *Dispatcher[T, K, R]) recordVerdict(r *Run[T, K, R]) {
	if r.hasVerdict {
		return
	}
	r.hasVerdict = true
	verdict, failure := r.verdict()
	ofPool, ofKey := f.queue.Record(&r.queued, verdict, r.ended)
	if ofPool != (flowqueue.BreakerChange{}) || ofKey != (flowqueue.BreakerChange{}) {
		r.breakers = &breakerChanges[K]{ofPool: ofPool, ofKey: ofKey, key: r.queued.Key(), failure: failure}
	}
}

// verdict returns what r shows of the service, and the error that shows it to be failing. One task of a
// batch is enough to show that it is up. It runs under the lock.
func (r *Run[T, K, R]) verdict() (verdict flowqueue.Verdict, failure error) {
	for i, t := range r.queued.Tasks {
		outcome := &r.outcomes[i]
		switch {
		case outcome.Panicked || outcome.HookFailed || outcome.exited: // This shows nothing.
		case outcome.Err == nil || outcome.advice.Permanent:
			return flowqueue.Healthy, nil
		case outcome.advice.Throttled || r.flow.wasCancelled(&t.Value): // Neither does this.
		case failure == nil:
			verdict, failure = flowqueue.Failing, outcome.Err
		}
	}
	return verdict, failure
}

// wasCancelled reports whether an active task was given up, and not because a deadline has passed. It
// runs under the lock.
func (f *Dispatcher[T, K, R]) wasCancelled(it *item[T, K, R]) bool {
	if f.base.HasStopped() {
		return true
	}
	if !it.isGivenUp() {
		return false
	}
	for s := it.submissions; s != nil; s = s.next {
		if s.deadline != 0 && s.deadline <= f.clock.Peek() {
			return false
		}
	}
	return true
}

// logBreakerChanges logs the breakers that r has opened or closed, once. The lock must be free.
func (f *Dispatcher[T, K, R]) logBreakerChanges(r *Run[T, K, R]) {
	if c := r.breakers; c != nil && !r.loggedBreakers {
		r.loggedBreakers = true
		f.logBreaker(c.ofPool, c.failure)
		f.logBreaker(c.ofKey, c.failure, slog.Any("key", c.key))
	}
}

func (f *Dispatcher[T, K, R]) logBreaker(change flowqueue.BreakerChange, failure error, attrs ...slog.Attr) {
	switch {
	case change.Closed:
		f.base.Reporter().Log(slog.LevelInfo, "breaker closed", attrs...)
	case change.Cooldown > 0:
		attrs = append(attrs, slog.Any("error", failure), slog.Duration("cooldown", change.Cooldown))
		f.base.Reporter().Log(slog.LevelWarn, "breaker opened", attrs...)
	}
}

// failBehindExhaustedBreaker keeps a shutdown from waiting for a dead service. If r is a probe that has
// failed after the longest cooldown, the tasks behind that breaker fail too. It runs under the lock.
func (f *Dispatcher[T, K, R]) failBehindExhaustedBreaker(r *Run[T, K, R]) {
	c := r.breakers
	if c == nil || f.base.State() != pools.Shutdown || (!c.ofPool.Exhausted && !c.ofKey.Exhausted) {
		return
	}
	var failed []item[T, K, R]
	for _, t := range f.queue.TasksBehindBreaker(&r.queued, c.ofPool.Exhausted) {
		f.queue.Remove(t)
		t.Value.failures = &failures{count: max(t.Value.failedRuns(), 1), last: c.failure}
		failed = append(failed, f.countAsFailed(t))
	}
	f.base.Queued = f.queue.Len()
	f.base.FinishInBackground(len(failed), func(i int) { f.finishWithLastFailure(&failed[i]) })
}
