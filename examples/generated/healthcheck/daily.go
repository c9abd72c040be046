package main

import "time"

// daily is a calendar with one time of day. A cron line, parsed by robfig/cron, would serve as well.
type daily struct{ hour, minute int }

// Next counts in days of the calendar, which daylight saving may lengthen or shorten.
func (d daily) Next(after time.Time) time.Time {
	for year, month, day := after.Date(); ; day++ {
		if next := time.Date(year, month, day, d.hour, d.minute, 0, 0, after.Location()); next.After(after) {
			return next
		}
	}
}
