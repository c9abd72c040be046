package flowpool

import (
	"log/slog"

	"github.com/poolgen/poolgen/runtime/internal/adaptive"
)

// An adaptive pool tells its controller of each run, and gives the queue that controller's limit in place
// of the number of workers. All of this file runs under the lock.

// Adapts implements poolimpl.FlowLimits.
func (s *Spec) Adapts() bool { return s.AdaptiveMin > 0 }

// applyBounds makes the controller, or tells it of new limits.
func (f *Dispatcher[T, K, R]) applyBounds() {
	most := f.base.Max
	bounds := adaptive.Bounds{Min: min(f.limits.AdaptiveMin, most), Max: most, Latency: f.limits.LatencyTarget}
	if f.controller == nil {
		f.controller = adaptive.New(bounds)
	} else {
		f.controller.SetBounds(bounds)
	}
	f.base.SetLimit(f.controller.Limit())
}

// adapt tells the controller of a run that is about to give up its worker.
func (f *Dispatcher[T, K, R]) adapt(r *Run[T, K, R]) {
	f.advance()
	run := adaptive.Run{Began: r.began, Ended: r.ended, Limited: f.queue.LacksOnlyWorker()}
	run.Outcome, run.Tasks = r.outcomeForController()
	f.controller.Record(run)
	if limit := f.controller.Limit(); limit != f.base.Limit() {
		f.base.SetLimit(limit)
		f.applyRules()
	}
	if !f.loggedMissedTarget && f.controller.MissesTargetAtMin() {
		f.loggedMissedTarget = true
		attrs := []slog.Attr{slog.Duration("latency", f.limits.LatencyTarget), slog.Int("limit", f.base.Limit())}
		f.base.InBackground(1, func(int) {
			f.base.Reporter().Log(slog.LevelWarn, "runs take longer than the latency target, even at the lowest limit", attrs...)
		})
	}
}

// outcomeForController returns what r says of the load on the service, and how many of its tasks have succeeded.
func (r *Run[T, K, R]) outcomeForController() (shown adaptive.Outcome, succeeded int) {
	timeout := r.flow.spec.Timeout
	timedOut := timeout > 0 && r.ended-r.began >= timeout
	overloaded := false
	for i, t := range r.queued.Tasks {
		if outcome := &r.outcomes[i]; outcome.Err == nil {
			succeeded += t.Size()
		} else if timedOut || outcome.advice.Throttled {
			overloaded = true
		}
	}
	switch {
	case overloaded:
		return adaptive.Overloaded, succeeded
	case succeeded > 0:
		return adaptive.Succeeded, succeeded
	default:
		return adaptive.Failed, 0
	}
}
