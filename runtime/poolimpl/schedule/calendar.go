package schedule

import (
	"errors"
	"fmt"
	"time"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// mostSlotsCounted bounds the time that a worker spends on counting skipped slots, as it might after
// a wall clock that began in 1970 is set. Beyond it, their number is estimated.
const mostSlotsCounted = 1 << 20

// dates is the part of a Series that follows a calendar. Whoever has the task may use it.
type dates struct {
	calendar pools.Calendar
	slot     time.Time // of the next or present run; zero once there is none
	fault    error     // why there is none, unless the calendar has just ended
}

// NewCalendarSeries returns a series and when it is first due. pace is FixedRate or CatchUp.
func NewCalendarSeries(calendar pools.Calendar, pace Pace, c *Clock) (*Series, Due, error) {
	if calendar == nil {
		return nil, Due{}, errors.New("the calendar is nil")
	}
	d, now := &dates{calendar: calendar}, poolimpl.WallNow()
	d.ask(now)
	if d.fault != nil {
		return nil, Due{}, d.fault
	}
	if d.slot.IsZero() {
		return nil, Due{}, fmt.Errorf("the calendar has no time after %v", now)
	}
	return &Series{pace: pace, dates: d}, c.onWall(d.slot), nil
}

// ask moves on to the first slot after a time.
func (d *dates) ask(after time.Time) {
	d.slot = time.Time{} // stands if the calendar panics
	next := d.calendar.Next(after).Round(0)
	if next.IsZero() || next.After(after) {
		d.slot = next
	} else {
		d.fault = fmt.Errorf("the calendar gave %v as the time after %v", next, after)
	}
}

// skipTo moves on to the first slot after now, and returns how many it has passed over.
func (d *dates) skipTo(now time.Time) (skipped uint64) {
	first := d.slot
	for !d.slot.IsZero() && !d.slot.After(now) {
		if skipped == mostSlotsCounted {
			rest := float64(skipped) * now.Sub(d.slot).Seconds() / d.slot.Sub(first).Seconds()
			d.ask(now)
			return skipped + 1 + uint64(rest)
		}
		skipped++
		d.ask(d.slot)
	}
	return skipped
}

// AskCalendar asks the calendar of s, if it has one, for the time of the next run. A fault in it ends
// the series and goes to report. The lock must be free.
func (s *Series) AskCalendar(l *poolimpl.Lifecycle, report func(error)) {
	d := s.dates
	if d == nil {
		return
	}
	returned := false
	defer func() {
		value := recover()
		switch {
		case value != nil && l.Spec().Crash:
			panic(value)
		case value != nil:
			d.fault = poolimpl.NewPanicError(value)
		case !returned:
			d.fault = pools.ErrGoexit
		}
		if d.fault == nil {
			return
		}
		if s.loss == nil {
			s.loss = l.CountFailure(d.fault)
		}
		report(d.fault)
	}()
	// Counting from the last slot, and not from now, runs none twice after the wall clock has gone back.
	d.ask(d.slot)
	if s.pace != CatchUp {
		s.skipped += d.skipTo(poolimpl.WallNow())
	}
	returned = true
}
