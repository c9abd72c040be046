package cron

import (
	"fmt"
	"time"
)

// calendar is five fields and their zone.
type calendar struct {
	minutes, hours, days, months, weekdays set
	zone                                   *time.Location
}

func parseCalendar(words []string, zone *time.Location) (calendar, error) {
	fields := []field{minuteField, hourField, dayField, monthField, weekdayField}
	if len(words) != len(fields) {
		return calendar{}, fmt.Errorf("it needs 5 fields (minute, hour, day of month, month, day of week), and has %d", len(words))
	}
	c := calendar{zone: zone}
	for i, s := range []*set{&c.minutes, &c.hours, &c.days, &c.months, &c.weekdays} {
		var err error
		*s, err = fields[i].parse(words[i])
		if err != nil {
			return calendar{}, err
		}
	}
	return c, nil
}

// pattern returns the server's six fields, which start with the second.
func (c calendar) pattern() string {
	return fmt.Sprintf("0 %v %v %v %v %v", c.minutes, c.hours, c.days, c.months, c.weekdays)
}

// matchesDay reports whether the day of t matches, whatever its month.
// As in every cron, if both fields for days are given, either will do.
func (c calendar) matchesDay(t time.Time) bool {
	day := c.days.has(t.Day())
	weekday := c.weekdays.has(int(t.Weekday()))
	if c.days.star || c.weekdays.star {
		return day && weekday
	}
	return day || weekday
}

func (c calendar) matchesDate(t time.Time) bool {
	return c.months.has(int(t.Month())) && c.matchesDay(t)
}

// hasDay reports whether any date matches. Eight years always have a 29 February.
func (c calendar) hasDay(now time.Time) bool {
	end := now.AddDate(8, 0, 1)
	for date := now.UTC(); date.Before(end); date = date.AddDate(0, 0, 1) {
		if c.matchesDate(date) {
			return true
		}
	}
	return false
}

// serverNext returns the slot that nats-server chooses after the given time, with its mistakes. It
// advances each field until that matches, and starts over if a larger field has changed. It takes a
// step of a day to keep the hour, which is wrong where the clocks skip midnight.
func (c calendar) serverNext(after time.Time) (next time.Time, ok bool) {
	t := after.In(c.zone).Truncate(time.Second).Add(time.Second)
	lastYear := t.Year() + 5
	// Before its first step, the search goes back to the start of the unit that it steps by.
	stepped := false
	rewind := func(start time.Time) {
		if !stepped {
			t = start
			stepped = true
		}
	}
search:
	for t.Year() <= lastYear {
		for !c.months.has(int(t.Month())) {
			rewind(time.Date(t.Year(), t.Month(), 1, 0, 0, 0, 0, c.zone))
			t = t.AddDate(0, 1, 0)
			if t.Month() == time.January {
				continue search
			}
		}
		for !c.matchesDay(t) {
			rewind(time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, c.zone))
			t = t.AddDate(0, 0, 1)
			if t.Day() == 1 {
				continue search
			}
		}
		for !c.hours.has(t.Hour()) {
			rewind(time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), 0, 0, 0, c.zone))
			t = t.Add(time.Hour)
			if t.Hour() == 0 {
				continue search
			}
		}
		for !c.minutes.has(t.Minute()) {
			rewind(t.Truncate(time.Minute))
			t = t.Add(time.Minute)
			if t.Minute() == 0 {
				continue search
			}
		}
		if t.Second() == 0 {
			return t, true
		}
		t = t.Truncate(time.Minute).Add(time.Minute)
		stepped = true
	}
	return time.Time{}, false
}
