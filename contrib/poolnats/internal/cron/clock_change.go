package cron

import (
	"fmt"
	"time"
)

// In this many years a change of the clocks falls on each date that it can.
const yearsChecked = 28

// checkClockChanges compares what the server would do with what the line says, around each change.
func (c calendar) checkClockChanges(now time.Time) error {
	if c.isHourly() {
		// A change affects all of its minutes alike, so two stand for the up to 1,440 slots of a day.
		minutes := c.minutes.values()
		c.minutes = set{bits: 1<<minutes[0] | 1<<minutes[len(minutes)-1]}
	}
	end := now.AddDate(yearsChecked, 0, 0)
	// Days are compared rather than Time.ZoneBounds asked, which also reports the ends of years.
	for day := now.In(c.zone); day.Before(end); day = day.Add(24 * time.Hour) {
		_, before := day.Zone()
		_, after := day.Add(24 * time.Hour).Zone()
		if before == after {
			continue
		}
		if mistake := c.mistakeAround(wallClock(day).Truncate(24 * time.Hour)); mistake != "" {
			return fmt.Errorf("when the clocks change in %v, the server would %s: choose another time, or UTC", c.zone, mistake)
		}
	}
	return nil
}

// isHourly reports whether the line runs in every hour of its days. Such a line still runs every hour when
// an hour is left out or repeated.
func (c calendar) isHourly() bool { return len(c.hours.values()) == 24 }

// mistakeAround follows the server from the last matching date before a change of the clocks, which
// is on the given date or the next, to the first after it. It describes the first mistake, if any.
func (c calendar) mistakeAround(date time.Time) string {
	const layout = "15:04 on Monday 2 January 2006"
	dateBefore := c.nearestDate(date.AddDate(0, 0, -1), -1)
	dateAfter := c.nearestDate(date.AddDate(0, 0, 2), 1)
	slots := c.slotsBetween(dateBefore, dateAfter)
	last := slots[len(slots)-1]

	runs := make(map[time.Time]int)
	for t, ok := c.inZone(slots[0]), true; ok && !wallClock(t).After(last); t, ok = c.serverNext(t) {
		if !c.matchesDate(t) || !c.hours.has(t.Hour()) {
			return "run it at " + t.Format(layout)
		}
		runs[wallClock(t)]++
	}
	for _, slot := range slots {
		exists := wallClock(c.inZone(slot)).Equal(slot)
		if runs[slot] == 0 && (exists || !c.isHourly()) {
			return "skip " + slot.Format(layout)
		}
		if runs[slot] > 1 && !c.isHourly() {
			return "run it twice at " + slot.Format(layout)
		}
	}
	return ""
}

// nearestDate returns the first date that matches, going from date by step days.
func (c calendar) nearestDate(date time.Time, step int) time.Time {
	for !c.matchesDate(date) {
		date = date.AddDate(0, 0, step)
	}
	return date
}

// slotsBetween returns the wall-clock times that the line names on two dates and all between them.
func (c calendar) slotsBetween(first, last time.Time) []time.Time {
	var slots []time.Time
	hours, minutes := c.hours.values(), c.minutes.values()
	for date := first; !date.After(last); date = date.AddDate(0, 0, 1) {
		if !c.matchesDate(date) {
			continue
		}
		for _, hour := range hours {
			for _, minute := range minutes {
				slots = append(slots, date.Add(time.Duration(hour*60+minute)*time.Minute))
			}
		}
	}
	return slots
}

// wallClock returns what a clock in t's zone shows, as a time in UTC, where no day has a gap.
func wallClock(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), 0, 0, time.UTC)
}

// inZone undoes wallClock.
func (c calendar) inZone(wall time.Time) time.Time {
	return time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), 0, 0, c.zone)
}
