package poolimpl

import (
	"errors"
	"math/rand/v2"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/flow"
	"github.com/poolgen/poolgen/runtime/internal/hidden"
	"github.com/poolgen/poolgen/runtime/pools"
)

// advice returns what err says of a retry. delay is negative if it names none.
func advice(err error) (permanent bool, delay time.Duration) {
	delay = -1
	// A nil pointer that a task returned as its error may panic in Unwrap.
	defer func() { _ = recover() }()
	var final *hidden.Permanent
	var delayed *hidden.Delayed
	if errors.As(err, &final) {
		return true, delay
	} else if errors.As(err, &delayed) {
		delay = delayed.Delay
	}
	return false, delay
}

// backoff returns the delay after failure n, less a part of the jitter that is from 0 to 1.
func (s *FlowSpec) backoff(n int, part float64) time.Duration {
	delay := s.MaxBackoff
	if doublings := min(n-1, 63); s.Backoff <= s.MaxBackoff>>doublings {
		delay = s.Backoff << doublings
	}
	if less := float64(delay) * s.Jitter * part; less < float64(delay) {
		return delay - min(time.Duration(less), delay)
	}
	return 0
}

// judgeLocked is the part of judge that needs the lock.
func (f *Flow[T, K, R]) judgeLocked(r *Run[T, K, R]) {
	spec := f.base.flow
	endless := spec.Attempts == pools.Unbounded
	part := rand.Float64() // one for all, so that tasks which fail together back off together
	for i, t := range r.queued.Tasks {
		fate, n := &r.fates[i], t.Value.runs+1
		switch {
		case fate.stage != noticed:
		case fate.final || n >= spec.Attempts || endless && f.base.state() != pools.Running || !f.mayRunAgain(t):
			endRetries(t, fate)
		default:
			if fate.stage = toRetry; fate.delay < 0 {
				fate.delay = spec.backoff(n, part)
			}
		}
	}
}

// mayRunAgain reports whether anybody still wants the task, and the pool will still run it.
func (f *Flow[T, K, R]) mayRunAgain(t *flow.Task[item[T, K, R], K]) bool {
	return f.base.state() < pools.Stop && !t.Value.givenUp && !t.Value.isAbandoned() && (!t.Periodic || f.repeats())
}

func endRetries[T, K, R any](t *flow.Task[item[T, K, R], K], fate *fate[R]) {
	if fate.stage = toEnd; t.Value.merged {
		t.Value.seal()
	}
}

func (f *Flow[T, K, R]) announceRetry(r *Run[T, K, R], it *item[T, K, R], fate *fate[R]) {
	if f.OnRetry == nil {
		f.base.report.retrying(fate.err, loggable(it.task), it.runs+1, fate.delay)
	} else {
		f.base.Guard("hooks.retry", func() { f.OnRetry(Afterwards(r.Context()), it.task, fate.err, fate.delay) })
	}
}

// overrule makes a failure the last after all, if its task was given up or the pool stopped
// while the hook ran. It reports whether any was.
func (f *Flow[T, K, R]) overrule(r *Run[T, K, R]) (overruled bool) {
	for i, t := range r.queued.Tasks {
		if fate := &r.fates[i]; fate.stage == retrying && !f.mayRunAgain(t) {
			endRetries(t, fate)
			overruled = true
		}
	}
	return overruled
}

// requeue makes a task that has failed back off until due.
func (f *Flow[T, K, R]) requeue(t *flow.Task[item[T, K, R], K], failure error, due time.Duration) {
	it := &t.Value
	if t.Periodic {
		it.tickets.series.begin(t.Due)
	}
	it.runs++
	it.failure = failure
	f.retried++
	if absorbed := f.queue.Again(t, due); absorbed != nil {
		if lost := f.merge(t, absorbed); f.base.OnDrop != nil {
			f.dropLater([]unfinished[T, K, R]{{task: lost, reason: pools.ErrCoalesced}})
		}
	}
}
