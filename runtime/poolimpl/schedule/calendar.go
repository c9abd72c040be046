package schedule

import (
	"errors"
	"fmt"
	"time"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// maxSlotsCounted bounds the time that a worker spends on counting skipped slots. There can be
// very many, as when a machine boots in 1970 and then sets its clock. Any further ones are estimated.
const maxSlotsCounted = 1 << 20

// calendarState is the part of a Series that follows a calendar. The goroutine that has the task may
// use it without the lock. A slot is one of the times that the calendar gives.
type calendarState struct {
	source pools.Calendar
	slot   time.Time // the time of the next or present run; zero once there is none
	err    error     // why there is no slot; nil if the calendar simply came to its end
}

// NewCalendarSeries returns a series and when it is first due. pace is FixedRate or CatchUp.
func NewCalendarSeries(calendar pools.Calendar, pace Pace, c *Clock) (*Series, Due, error) {
	if calendar == nil {
		return nil, Due{}, errors.New("the calendar is nil")
	}
	cal := &calendarState{source: calendar}
	now := poolimpl.WallNow()
	cal.moveAfter(now)
	if cal.err != nil {
		return nil, Due{}, cal.err
	}
	if cal.slot.IsZero() {
		return nil, Due{}, fmt.Errorf("the calendar has no time after %v", now)
	}
	return &Series{pace: pace, calendar: cal}, c.dueOnWall(cal.slot), nil
}

// moveAfter moves on to the first slot after the given time.
func (cal *calendarState) moveAfter(after time.Time) {
	cal.slot = time.Time{}                  // so that the series ends if the calendar panics
	next := cal.source.Next(after).Round(0) // without its monotonic reading, it compares by the wall clock
	if next.IsZero() || next.After(after) {
		cal.slot = next
	} else {
		cal.err = fmt.Errorf("the calendar gave %v as the time after %v", next, after)
	}
}

// skipPast moves on to the first slot after now, and returns how many it has passed over.
func (cal *calendarState) skipPast(now time.Time) (skipped uint64) {
	first := cal.slot
	for !cal.slot.IsZero() && !cal.slot.After(now) {
		if skipped == maxSlotsCounted {
			// The remaining slots are taken to be as far apart as those counted.
			countedSpan := cal.slot.Sub(first).Seconds()
			remainingSpan := now.Sub(cal.slot).Seconds()
			rest := float64(skipped) * remainingSpan / countedSpan
			cal.moveAfter(now)
			return skipped + 1 + uint64(rest) // The 1 is the slot at which the counting stopped.
		}
		skipped++
		cal.moveAfter(cal.slot)
	}
	return skipped
}

// AskCalendar asks the calendar of s, if it has one, for the time of the next run. An error or a panic
// there ends the series, and goes to report. The caller must not hold the lock.
func (s *Series) AskCalendar(l *poolimpl.Lifecycle, report func(error)) {
	cal := s.calendar
	if cal == nil {
		return
	}
	returned := false
	defer func() {
		value := recover()
		switch {
		case value != nil && l.Spec().Crash:
			panic(value)
		case value != nil:
			cal.err = poolimpl.NewPanicError(value)
		case !returned:
			cal.err = pools.ErrGoexit
		}
		if cal.err == nil {
			return
		}
		if s.loss == nil {
			s.loss = l.CountFailure(cal.err)
		}
		report(cal.err)
	}()
	// The search starts at the last slot, not at now, so that no slot runs twice if the wall clock goes back.
	cal.moveAfter(cal.slot)
	if s.pace != CatchUp {
		s.skipped += cal.skipPast(poolimpl.WallNow())
	}
	returned = true
}
