package poolimpl

import (
	"context"
	"fmt"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/flow"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Series is what the runs of a periodic task share.
type Series struct {
	Context   Context
	cancelled bool // during a run; the pool's lock guards it

	period time.Duration
	pace   Pace
	slot   time.Duration // of the present period, once begun
	begun  bool
	dates  *dates // nil unless a calendar gives the times

	// The worker that has the task leaves these for EndPeriod.
	loss    *loss  // of the run, if that failed
	skipped uint64 // slots of the calendar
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

// isOver reports whether the calendar of s has no more times.
func (s *Series) isOver() bool { return s.dates != nil && s.dates.slot.IsZero() }

// HasEnded reports whether s has come to the end of its calendar, so that its future gets the
// result of the last run. It runs under the lock.
func (s *Series) HasEnded() bool { return s.isOver() && !s.cancelled }

// repeats reports whether periodic tasks still go on.
func (l *Life) repeats() bool {
	state := l.state()
	return state == pools.Running || state == pools.Shutdown && l.spec.PeriodicAfterShutdown
}

// CancelSeries is Cancel for a periodic task that has a worker, and reports whether this call has
// ended the task. It runs under the lock.
func (l *Life) CancelSeries(s *Series) bool {
	ends := !s.cancelled && l.repeats()
	if ends {
		s.cancelled = true
	}
	s.Context.End()
	return ends
}

// EndSeries follows the end of a periodic task, and does nothing for nil. It runs under the lock.
func (l *Life) EndSeries(s *Series) {
	// After ShutdownNow the context ends anyway, and with the right cause.
	if s != nil && !l.hasStopped() {
		s.Context.End()
	}
}

// EndPeriod follows the last run of a period, whose error is failure. It reports whether the task
// runs again. If not, it returns the error for the future. It runs under the lock.
func (b *Base[T]) EndPeriod(s *Series, failure error) (again bool, err error) {
	lost := s.loss
	b.missed += s.skipped
	s.loss, s.skipped = nil, 0
	switch {
	case s.cancelled:
		lost.markTold()
		return false, context.Canceled
	case s.isOver() && s.dates.fault != nil:
		return false, withLoss(Besides(failure, s.dates.fault), lost)
	case s.isOver():
		return false, withLoss(failure, lost)
	case b.draining():
		// Nothing else has reported the failure, so it is part of the error.
		return false, withLoss(after(failure, pools.ErrShutdown), lost)
	case !b.repeats():
		lost.makeFinal()
		return false, pools.ErrShutdown
	case failure != nil && b.spec.StopOnFailure:
		return false, withLoss(failure, lost)
	default:
		lost.makeFinal()
		return true, nil
	}
}

// begin notes when the first run was due.
func (s *Series) begin(due time.Duration) {
	if !s.begun {
		s.slot, s.begun = due, true
	}
}

// NextDue follows a run that was due then, and returns when the next is. That is never in the
// past, so a task that is catching up takes turns with the others that are due. It runs under the lock.
func (l *Life) NextDue(s *Series, due time.Duration, c *Clock) time.Duration {
	if s.dates != nil {
		return c.NoSooner(c.FromWall(c.onWall(s.dates.slot).At))
	}
	now := c.Tick()
	if s.pace == FixedDelay {
		return flow.Later(now, s.period)
	}
	s.begin(due)
	s.slot = flow.Later(s.slot, s.period)
	if s.pace == FixedRate && s.slot < now {
		late := now - s.slot - 1 // a slot at this very instant is not skipped
		lastSkipped := s.slot + late.Truncate(s.period)
		l.missed += uint64(late/s.period) + 1
		s.slot = flow.Later(lastSkipped, s.period)
	}
	return max(s.slot, now)
}
