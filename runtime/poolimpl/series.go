package poolimpl

import (
	"fmt"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/flow"
)

// Series is what the runs of a periodic task share.
type Series struct {
	Context   Context
	Cancelled bool // during a run; the pool's lock guards it

	period time.Duration
	pace   Pace
	slot   time.Duration // of the present period, once begun
	begun  bool
	dates  *dates // nil unless a calendar gives the times
}

// Pace says when the next run of a series is due.
type Pace uint8

const (
	// FixedDelay counts from the end of a run.
	FixedDelay Pace = iota
	// FixedRate keeps to slots a period apart, and skips those that a run has overrun.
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

// Next returns when the next run is due, given when the last was due and when it ended.
func (s *Series) Next(due, ended time.Duration) time.Duration {
	if s.pace == FixedDelay {
		return flow.Later(ended, s.period)
	}
	next := flow.Later(due, s.period)
	if s.pace == CatchUp || next >= ended {
		return next
	}
	return flow.Later(ended, (s.period-(ended-due)%s.period)%s.period)
}

// begin notes when the first run was due.
func (s *Series) begin(due time.Duration) {
	if !s.begun {
		s.slot, s.begun = due, true
	}
}

// Again follows a run that was due then, and returns when the next is. That is never in the
// past, so a task that is catching up takes turns with the others that are due.
func (s *Series) Again(due time.Duration, c *Clock) time.Duration {
	now := c.Tick()
	if s.dates != nil {
		return s.dates.due(now)
	}
	s.begin(due)
	s.slot = s.Next(s.slot, now)
	return max(s.slot, now)
}
