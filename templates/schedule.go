package templates

import (
	"context"
	"time"

	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// Schedule runs task once, after delay. As in Execute, ctx bounds only the wait for
// room; use the future to cancel.
// [optErrorHook] A failure goes to the future and to the error hook.
// [!optErrorHook] A failure goes to the future and is logged.
//
//poolgen:if optScheduled
func (p *XPool) Schedule(ctx context.Context, task xPoolTask, delay time.Duration) (*XFuture, error) {
	return p.schedule(ctx, task, p.clock.After(delay), nil)
}

// ScheduleAt is Schedule with the delay that is left until at. A later change of the
// wall clock does not move the task.
//
//poolgen:if optScheduled
func (p *XPool) ScheduleAt(ctx context.Context, task xPoolTask, at time.Time) (*XFuture, error) {
	return p.schedule(ctx, task, p.clock.At(at), nil)
}

// ScheduleAtFixedRate runs task after initial and then every period, without drift
// and never twice at once.
// [optCatchUp] Runs that a long one has delayed follow it back to back.
// [!optCatchUp] Slots that have passed when a run ends are skipped.
// [optStopOnFailure] The future settles when the task is cancelled, fails or is shut down.
// [!optStopOnFailure] A failed run is reported and the task goes on, until it is cancelled or shut down.
//
//poolgen:if optScheduled
func (p *XPool) ScheduleAtFixedRate(ctx context.Context, task xPoolTask, initial, period time.Duration) (*XFuture, error) {
	if optCatchUp {
		return p.repeat(ctx, task, initial, period, poolimpl.CatchUp)
	} else {
		return p.repeat(ctx, task, initial, period, poolimpl.FixedRate)
	}
}

// ScheduleWithFixedDelay is like ScheduleAtFixedRate, and waits for delay between the
// end of one run and the start of the next.
//
//poolgen:if optScheduled
func (p *XPool) ScheduleWithFixedDelay(ctx context.Context, task xPoolTask, initial, delay time.Duration) (*XFuture, error) {
	return p.repeat(ctx, task, initial, delay, poolimpl.FixedDelay)
}

func (p *XPool) repeat(ctx context.Context, task xPoolTask, initial, period time.Duration, pace poolimpl.Pace) (*XFuture, error) {
	series, err := poolimpl.NewSeries(pace, period)
	if err != nil {
		return nil, err
	}
	return p.schedule(ctx, task, p.clock.After(initial), series)
}

func (p *XPool) schedule(ctx context.Context, task xPoolTask, due time.Duration, series *poolimpl.Series) (*XFuture, error) {
	f := &XFuture{pool: p, series: series}
	f.core.Scheduled = true
	if optContext {
		if series == nil {
			f.ctx.Detach(ctx, &p.root)
		} else {
			series.Context.Detach(ctx, &p.root)
		}
	}
	if err := p.submit(ctx, &xPoolJob{task: task, future: f, due: due}, xPoolPolicy); err != nil {
		return nil, err
	}
	return f, nil
}
