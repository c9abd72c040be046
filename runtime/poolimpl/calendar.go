package poolimpl

import (
	"errors"
	"fmt"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/flow"
	"github.com/poolgen/poolgen/runtime/pools"
)

// wallCheck is how often a waiting task looks at the wall clock, which timers know nothing of.
// With a late timer, that is still within a minute.
const wallCheck = 50 * time.Second

// wallNow is replaced by the tests that step the clock.
var wallNow = func() time.Time { return time.Now().Round(0) }

// dates is the part of a Series that follows a calendar. Whoever has the task may use it.
type dates struct {
	calendar pools.Calendar
	slot     time.Time // of the next or present run; zero once there is none
	fault    error     // why there is none, unless the calendar has just ended
	exact    bool      // its time in the queue is that of the slot, and not of a check before that
	final    bool      // the pool is stopping, and checks no more
}

// NewCalendarSeries returns a series and when it is first due. pace is FixedRate or CatchUp.
func NewCalendarSeries(calendar pools.Calendar, pace Pace, c *Clock) (*Series, time.Duration, error) {
	if calendar == nil {
		return nil, 0, errors.New("the calendar is nil")
	}
	d, now := &dates{calendar: calendar}, wallNow()
	if d.ask(now); d.fault != nil {
		return nil, 0, d.fault
	} else if d.slot.IsZero() {
		return nil, 0, fmt.Errorf("the calendar has no time after %v", now)
	}
	return &Series{pace: pace, dates: d}, d.due(time.Since(c.epoch)), nil
}

func (d *dates) ask(after time.Time) {
	d.slot = time.Time{}
	next := d.calendar.Next(after).Round(0)
	if next.IsZero() || next.After(after) {
		d.slot = next
	} else {
		d.fault = fmt.Errorf("the calendar gave %v as the time after %v", next, after)
	}
}

// due returns when to look again, on the pool's clock.
func (d *dates) due(now time.Duration) time.Duration {
	left := d.slot.Sub(wallNow())
	d.exact = left <= wallCheck
	return flow.Later(now, min(max(left, 0), wallCheck))
}

// Consult asks the calendar of s, if it has one, for the time of the next run. A fault in it ends
// the series and goes to report. The lock must be free.
func (l *Life) Consult(s *Series, report func(error)) {
	d := s.dates
	if d == nil {
		return
	}
	after := d.slot // also if the wall clock has gone back, so that no slot runs twice
	if now := wallNow(); s.pace != CatchUp && now.After(after) {
		after = now
	}
	returned := false
	defer func() {
		value := recover()
		switch {
		case value != nil && l.spec.Crash:
			panic(value)
		case value != nil:
			d.fault = Panicked(value)
		case !returned:
			d.fault = pools.ErrGoexit
		}
		if d.fault != nil {
			report(d.fault)
		}
	}()
	d.ask(after)
	returned = true
}

// Over reports whether the calendar of s has no more times.
func (s *Series) Over() bool { return s.dates != nil && s.dates.slot.IsZero() }

// Outcome returns the error for the future of a series that is over, given that of its last run.
func (s *Series) Outcome(last error) error {
	if s.dates.fault == nil {
		return last
	}
	return Besides(last, s.dates.fault)
}

// Postpone is for a task that has come due. If its slot is later than that, Postpone raises due and
// reports so. That may still be in the past, if the workers were busy, and then it gives the task its turn.
func (s *Series) Postpone(due *time.Duration, c *Clock) bool {
	d := s.dates
	if d == nil || d.final {
		return false
	}
	left, now := d.slot.Sub(wallNow()), time.Since(c.epoch)
	switch d.final = c.now == never; {
	case left > wallCheck && !d.final:
		*due, d.exact = flow.Later(now, wallCheck), false
	case left > 0:
		*due, d.exact = flow.Later(now, left), true
	case !d.exact && now+left > *due:
		*due, d.exact = now+left, true
	default:
		return false
	}
	return true
}

// trueDue returns what Postpone would raise due to in the end, given one reading of each clock.
func (s *Series) trueDue(due, now time.Duration, wall time.Time) time.Duration {
	if d := s.dates; d != nil && !d.exact {
		return flow.Later(now, max(d.slot.Sub(wall), 0))
	}
	return due
}
