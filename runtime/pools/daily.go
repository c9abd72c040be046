package pools

import (
	"fmt"
	"slices"
	"time"
)

// Daily returns a calendar with one time on each of the given days of the week, or on every
// day if there are none. The days and the time are those of the clocks in the given location.
//
// A time that the clocks skip comes when the gap ends, even if that is on the next day. A time
// that they repeat comes only the first time.
//
// Daily panics if hour is not from 0 to 23, minute is not from 0 to 59, a day is not from
// Sunday to Saturday, or the location is nil.
func Daily(hour, minute int, in *time.Location, days ...time.Weekday) Calendar {
	if hour < 0 || hour > 23 {
		panic(fmt.Sprintf("pools.Daily: hour %d is not from 0 to 23", hour))
	}
	if minute < 0 || minute > 59 {
		panic(fmt.Sprintf("pools.Daily: minute %d is not from 0 to 59", minute))
	}
	if in == nil {
		panic("pools.Daily: the location is nil")
	}
	for _, day := range days {
		if day < time.Sunday || day > time.Saturday {
			panic(fmt.Sprintf("pools.Daily: day %d is not from Sunday (0) to Saturday (6)", day))
		}
	}
	return &daily{hour: hour, minute: minute, location: in, days: slices.Clone(days)}
}

type daily struct {
	hour, minute int
	location     *time.Location
	days         []time.Weekday // empty for every day
}

func (d *daily) Next(after time.Time) time.Time {
	year, month, day := after.In(d.location).Date()
	// A clock's reading is held as a time in UTC, where every date and time exists exactly once.
	reading := time.Date(year, month, day, d.hour, d.minute, 0, 0, time.UTC)
	for ; ; reading = reading.AddDate(0, 0, 1) {
		if len(d.days) > 0 && !slices.Contains(d.days, reading.Weekday()) {
			continue
		}
		next := whenClocksReach(reading, d.location)
		if next.After(after) {
			return next
		}
	}
}

// whenClocksReach returns the first instant at which the clocks in location show reading or later.
// time.Date will not do, since it leaves open which instant it picks in a gap or a repeat.
func whenClocksReach(reading time.Time, location *time.Location) time.Time {
	// No clock was ever moved by two days, so the search starts before the answer.
	const margin = 48 * time.Hour
	start := atOffsetOf(reading.In(location), reading).Add(-margin)
	for {
		reached := atOffsetOf(start, reading)
		if reached.Before(start) {
			return start // the clocks jumped past the reading when this offset began
		}
		end := endOfOffset(start)
		if end.IsZero() || reached.Before(end) {
			return reached
		}
		start = end
	}
}

// atOffsetOf returns the instant at which a clock shows reading, if it keeps the offset from UTC
// that it has at t. The result is in the location of t.
func atOffsetOf(t, reading time.Time) time.Time {
	_, offset := t.Zone()
	return reading.Add(-time.Duration(offset) * time.Second).In(t.Location())
}

// endOfOffset returns a later time until which t's offset from UTC holds, or the zero time if it
// holds for ever.
func endOfOffset(t time.Time) time.Time {
	_, end := t.ZoneBounds()
	if !end.IsZero() && !end.After(t) {
		// Where a zone follows a yearly rule, ZoneBounds ends a leap year one day early, and so
		// gives an end in the past throughout 31 December.
		return t.Add(time.Hour)
	}
	return end
}
