package cron

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	zonePrefix = "CRON_TZ="
	everyWord  = "@every"

	// The server counts in nanoseconds, and a time that wraps around would be due at once.
	longestInterval = 100 * 365 * 24 * time.Hour
)

// Schedule is a line as the server takes it. Two spellings of the same fields give equal Schedules.
type Schedule struct {
	Pattern string
	Zone    string // empty for UTC
}

// Translate refuses a line that is malformed, that has no slot, or for which the server would skip
// or double a slot when the clocks change after now.
func Translate(line string, now time.Time) (Schedule, error) {
	words := strings.Fields(line)
	zone := time.UTC
	hasZone := len(words) > 0 && strings.HasPrefix(words[0], zonePrefix)
	if hasZone {
		var err error
		zone, err = loadZone(strings.TrimPrefix(words[0], zonePrefix))
		if err != nil {
			return Schedule{}, err
		}
		words = words[1:]
	}

	if len(words) > 0 && strings.HasPrefix(words[0], "@") {
		interval, err := parseInterval(words)
		if err != nil {
			return Schedule{}, err
		}
		if hasZone {
			return Schedule{}, errors.New("@every takes no CRON_TZ, since an interval is the same in every zone")
		}
		return Schedule{Pattern: everyWord + " " + interval.String()}, nil
	}

	c, err := parseCalendar(words, zone)
	if err != nil {
		return Schedule{}, err
	}
	if !c.hasDay(now) {
		return Schedule{}, errors.New("none of its months has such a day, so it would never run")
	}
	if err := c.checkClockChanges(now); err != nil {
		return Schedule{}, err
	}
	schedule := Schedule{Pattern: c.pattern()}
	if zone != time.UTC {
		schedule.Zone = zone.String()
	}
	return schedule, nil
}

// First returns the first slot of a schedule that the server stored at the given time.
func (s Schedule) First(stored time.Time) (time.Time, error) {
	words := strings.Fields(s.Pattern)
	if len(words) == 0 {
		return time.Time{}, errors.New("the pattern is empty")
	}
	if words[0] == everyWord {
		interval, err := parseInterval(words)
		return stored.Round(time.Second).Add(interval), err
	}
	zone, err := time.LoadLocation(s.Zone)
	if err != nil {
		return time.Time{}, err
	}
	c, err := parseCalendar(words[1:], zone)
	if err != nil {
		return time.Time{}, err
	}
	first, ok := c.serverNext(stored)
	if !ok {
		return time.Time{}, errors.New("the pattern has no slot")
	}
	return first, nil
}

func loadZone(name string) (*time.Location, error) {
	// Local would be the zone of whichever server leads.
	if name == "" || name == "Local" {
		return nil, errors.New("CRON_TZ needs the name of a zone, such as Europe/Berlin")
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf("CRON_TZ needs the name of a zone, such as Europe/Berlin, and a machine without zone files needs the import time/tzdata: %w", err)
	}
	return zone, nil
}

// shorthands are those that other crons accept. They are refused, with the fields to write instead.
var shorthands = map[string]string{
	"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@midnight": "0 0 * * *", "@weekly": "0 0 * * 0",
	"@monthly": "0 0 1 * *", "@yearly": "0 0 1 1 *", "@annually": "0 0 1 1 *",
}

func parseInterval(words []string) (time.Duration, error) {
	if fields, ok := shorthands[words[0]]; ok {
		return 0, fmt.Errorf("write %s as %q", words[0], fields)
	}
	if words[0] != everyWord {
		return 0, fmt.Errorf("%q is unknown: a line is five fields, or @every and an interval", words[0])
	}
	if len(words) != 2 {
		return 0, errors.New("@every needs one interval, such as 90s or 1h30m")
	}
	interval, err := time.ParseDuration(words[1])
	switch {
	case err != nil:
		return 0, fmt.Errorf("%q is not an interval such as 90s or 1h30m", words[1])
	case interval < time.Second:
		return 0, errors.New("the interval must be at least a second")
	case interval%time.Second != 0:
		return 0, errors.New("the interval must be whole seconds, since the server would round it")
	case interval > longestInterval:
		return 0, errors.New("the interval must be at most 100 years")
	}
	return interval, nil
}
