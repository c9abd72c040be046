//poolgen:if Scheduled

package templates

import (
	"context"
	"time"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/poolimpl/schedule"
	"github.com/poolgen/poolgen/runtime/pools"
	"github.com/poolgen/poolgen/spec"
)

// Scheduled holds for kind: scheduled.
func (o Options) Scheduled() bool { return o.Spec.Kind == spec.Scheduled }

// CatchUp holds under missed: catch-up.
func (o Options) CatchUp() bool { return o.Spec.Schedule.CatchUp }

//poolgen:doc XPool.WaitIdle
// Tasks that are not yet due do not count.

//poolgen:doc XFuture.Cancel
// For a periodic task, the result is whether this call ended the repetition. If a worker has that
// task, the future settles when the run returns.

//poolgen:doc XPool.Shutdown
// [!DelayedDrains] Delayed tasks that are not yet due get pools.ErrShutdown instead.
// [!PeriodicDrains] Periodic tasks end with pools.ErrShutdown.
// [PeriodicDrains] Periodic tasks go on until they are cancelled.

// Schedule runs task once, after delay. As in Execute, ctx bounds only the wait for
// room; use the future to cancel.
func (p *XPool) Schedule(ctx context.Context, task xPoolTask, delay time.Duration) (*XFuture, error) {
	return p.schedule(ctx, task, p.clock.After(delay), nil)
}

// ScheduleAt is Schedule for a point in time. If at has a monotonic reading, as times from
// time.Now do, the task waits for time.Until(at). Otherwise it follows the wall clock: even if that
// clock is changed or the machine is suspended, the task is less than a minute late.
func (p *XPool) ScheduleAt(ctx context.Context, task xPoolTask, at time.Time) (*XFuture, error) {
	return p.schedule(ctx, task, p.clock.At(at), nil)
}

// ScheduleAtFixedRate runs task after initial and then every period, without drift
// and never twice at once.
// [CatchUp] Runs that a long one has delayed follow it back to back.
// [!CatchUp] Slots that have passed when a run ends are skipped, and counted in Stats.Missed.
// [StopOnFailure] The future settles when the task is cancelled, fails or is shut down.
// [!StopOnFailure] A failed run is reported and the task goes on, until it is cancelled or shut down.
func (p *XPool) ScheduleAtFixedRate(ctx context.Context, task xPoolTask, initial, period time.Duration) (*XFuture, error) {
	return p.repeat(ctx, task, initial, period, pick(opt.CatchUp(), schedule.CatchUp, schedule.FixedRate))
}

// ScheduleWithFixedDelay is like ScheduleAtFixedRate, and waits for delay between the
// end of one run and the start of the next.
func (p *XPool) ScheduleWithFixedDelay(ctx context.Context, task xPoolTask, initial, delay time.Duration) (*XFuture, error) {
	return p.repeat(ctx, task, initial, delay, schedule.FixedDelay)
}

// ScheduleOn runs task at the times that calendar gives, by the wall clock. If that clock
// is changed, a run is less than a minute late, and putting it back repeats no run.
// [CatchUp] Runs that a long one has delayed follow it back to back.
// [!CatchUp] Times that have passed when a run ends are skipped, and counted in Stats.Missed.
// The task ends when calendar.Next returns the zero time, and the future then gets the last run's outcome.
func (p *XPool) ScheduleOn(ctx context.Context, task xPoolTask, calendar pools.Calendar) (*XFuture, error) {
	series, due, err := schedule.NewCalendarSeries(calendar, pick(opt.CatchUp(), schedule.CatchUp, schedule.FixedRate), &p.clock)
	if err != nil {
		return nil, err
	}
	return p.schedule(ctx, task, due, series)
}

// repeat schedules a periodic task.
func (p *XPool) repeat(ctx context.Context, task xPoolTask, initial, period time.Duration, pace schedule.Pace) (*XFuture, error) {
	series, err := schedule.NewSeries(pace, period)
	if err != nil {
		return nil, err
	}
	return p.schedule(ctx, task, p.clock.After(initial), series)
}

// schedule submits a task whose first run is at due. series is nil if it runs only once.
func (p *XPool) schedule(ctx context.Context, task xPoolTask, due schedule.Due, series *schedule.Series) (*XFuture, error) {
	f := &XFuture{pool: p}
	if opt.Flow() {
		return poolimpl.FutureOrError(f, p.flow.Schedule(ctx, task, due, series, &f.core, &f.submission, seam.Policy()))
	} else {
		f.core.SetScheduled(due.OnWall)
		f.series = series
		if opt.Context() {
			values := schedule.ContextValues(ctx, &p.base.Root, due, series)
			if series == nil {
				f.ctx.InheritValues(values, &p.base.Root)
			} else {
				series.Context.InheritValues(values, &p.base.Root)
			}
		}
		job := &xPoolJob{task: task, future: f}
		job.due = due.At
		return poolimpl.FutureOrError(f, p.submit(ctx, job, seam.Policy()))
	}
}
