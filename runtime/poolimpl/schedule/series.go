package schedule

import (
	"context"
	"fmt"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Series is what the runs of a periodic task share.
type Series struct {
	Context   poolimpl.Context
	cancelled bool // its future was cancelled during a run; the pool's lock guards this

	period   time.Duration
	pace     Pace
	slot     time.Duration // when the present run was meant to start; valid once begun is set
	begun    bool
	calendar *calendarState // nil unless a calendar gives the times

	// The worker that has the task leaves these for EndPeriod.
	loss    *poolimpl.Loss // the record of the run's failure, if it failed
	skipped uint64         // how many of the calendar's times were skipped
}

// Pace says when the next run of a series is due.
type Pace uint8

const (
	// FixedDelay counts from the end of a run.
	FixedDelay Pace = iota
	// FixedRate keeps to slots a period apart, and skips those that have passed when a run ends.
	FixedRate
	// CatchUp is FixedRate, and skips nothing.
	CatchUp
)

// NewSeries returns a series, or an error unless period is positive.
func NewSeries(pace Pace, period time.Duration) (*Series, error) {
	if period <= 0 {
		return nil, fmt.Errorf("the time between runs must be positive, and is %v", period)
	}
	return &Series{period: period, pace: pace}, nil
}

// calendarIsExhausted reports whether the calendar of s has no more times.
func (s *Series) calendarIsExhausted() bool { return s.calendar != nil && s.calendar.slot.IsZero() }

// HasEnded reports whether s has come to the end of its calendar, so that its future gets the
// result of the last run. It runs under the lock.
func (s *Series) HasEnded() bool { return s.calendarIsExhausted() && !s.cancelled }

// Repeats reports whether periodic tasks still go on.
func Repeats(l *poolimpl.Lifecycle) bool {
	state := l.State()
	return state == pools.Running || (state == pools.Shutdown && l.Spec().PeriodicAfterShutdown)
}

// Cancel cancels a periodic task while a worker has it, and reports whether this call has
// ended the task. It runs under the lock.
func (s *Series) Cancel(l *poolimpl.Lifecycle) bool {
	ends := !s.cancelled && Repeats(l)
	if ends {
		s.cancelled = true
	}
	s.Context.End()
	return ends
}

// End cancels the context of a periodic task that is over. It does nothing if s is nil. It runs under the lock.
func (s *Series) End(l *poolimpl.Lifecycle) {
	// After ShutdownNow the context ends anyway, and with the right cause.
	if s != nil && !l.HasStopped() {
		s.Context.End()
	}
}

// EndPeriod decides what follows the last run of a period, whose error is failure. It reports whether
// the task runs again. If not, it returns the error for the future. It runs under the lock.
func (s *Series) EndPeriod(l *poolimpl.Lifecycle, failure error) (again bool, err error) {
	lost := s.loss
	l.CountMissed(s.skipped)
	s.loss = nil
	s.skipped = 0
	switch {
	case s.cancelled:
		lost.MarkReported()
		return false, context.Canceled
	case s.calendarIsExhausted() && s.calendar.err != nil:
		return false, poolimpl.WithLoss(poolimpl.JoinErrors(failure, s.calendar.err), lost)
	case s.calendarIsExhausted():
		return false, poolimpl.WithLoss(failure, lost)
	case l.IsDraining():
		// Nothing else has reported the failure, so it is part of the error.
		return false, poolimpl.WithLoss(poolimpl.WithLastFailure(failure, pools.ErrShutdown), lost)
	case !Repeats(l):
		lost.MakeFinal()
		return false, pools.ErrShutdown
	case failure != nil && l.Spec().StopOnFailure:
		return false, poolimpl.WithLoss(failure, lost)
	default:
		lost.MakeFinal()
		return true, nil
	}
}

// LossField returns where the failure of a run is to leave its loss for EndPeriod, or nil if s is nil.
func (s *Series) LossField() **poolimpl.Loss {
	if s == nil {
		return nil
	}
	return &s.loss
}

// CalendarDue returns when the calendar wants the next or present run, if s has a calendar.
func (s *Series) CalendarDue(c *Clock) (due Due, ok bool) {
	if s.calendar == nil {
		return Due{}, false
	}
	return c.dueOnWall(s.calendar.slot), true
}

// Begin records when the first run was due. Later calls do nothing.
func (s *Series) Begin(due time.Duration) {
	if !s.begun {
		s.slot = due
		s.begun = true
	}
}

// NextDue returns when the next run is due, given when the last one was. That is never in the
// past, so a task that is catching up takes turns with the others that are due. It runs under the lock.
func (s *Series) NextDue(l *poolimpl.Lifecycle, due time.Duration, c *Clock) time.Duration {
	if s.calendar != nil {
		onWall := c.dueOnWall(s.calendar.slot)
		return c.NotBeforeNow(c.FromWall(onWall.At))
	}
	now := c.Tick()
	if s.pace == FixedDelay {
		return instant.Later(now, s.period)
	}
	s.Begin(due)
	s.slot = instant.Later(s.slot, s.period)
	if s.pace == FixedRate && s.slot < now {
		late := now - s.slot - 1 // a slot at this very instant is not skipped
		lastSkipped := s.slot + late.Truncate(s.period)
		l.CountMissed(uint64(late/s.period) + 1)
		s.slot = instant.Later(lastSkipped, s.period)
	}
	return max(s.slot, now)
}

// ContextValues returns the values for a task that is scheduled with ctx. series is nil if it runs
// once. A task that has a delay does not get what hooks.before added to the run that scheduled it.
func ContextValues(ctx context.Context, root *poolimpl.Root, due Due, series *Series) context.Context {
	if ctx == context.Background() {
		return ctx
	}
	return root.ShortenChain(ctx, IsDelayed(due, series))
}

// IsDelayed reports whether a new task is periodic or not yet due.
func IsDelayed(due Due, series *Series) bool { return due != Due{} || series != nil }
