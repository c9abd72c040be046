package pools_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/poolgen/poolgen/runtime/pools"
)

func loadLocation(t *testing.T, name string) *time.Location {
	t.Helper()
	location, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return location
}

func TestDailyTimes(t *testing.T) {
	const layout = "2006-01-02 15:04 -0700"
	for _, test := range []struct {
		name, zone   string
		hour, minute int
		days         []time.Weekday
		after        string
		want         []string
	}{
		{"a gap", "Europe/Berlin", 2, 30, nil, "2025-03-29 00:00 +0100",
			[]string{"2025-03-29 02:30 +0100", "2025-03-30 03:00 +0200", "2025-03-31 02:30 +0200"}},
		{"the start of a gap", "Europe/Berlin", 2, 0, nil, "2025-03-30 00:00 +0100",
			[]string{"2025-03-30 03:00 +0200", "2025-03-31 02:00 +0200"}},
		{"the end of a gap", "Europe/Berlin", 3, 0, nil, "2025-03-30 00:00 +0100",
			[]string{"2025-03-30 03:00 +0200", "2025-03-31 03:00 +0200"}},
		{"a repeat", "Europe/Berlin", 2, 30, nil, "2025-10-25 12:00 +0200",
			[]string{"2025-10-26 02:30 +0200", "2025-10-27 02:30 +0100"}},
		{"from within a repeat", "Europe/Berlin", 2, 30, nil, "2025-10-26 02:10 +0100",
			[]string{"2025-10-27 02:30 +0100"}},
		{"the end of a repeat", "Europe/Berlin", 3, 0, nil, "2025-10-26 00:00 +0200",
			[]string{"2025-10-26 03:00 +0100", "2025-10-27 03:00 +0100"}},
		{"a gap of half an hour", "Australia/Lord_Howe", 2, 15, nil, "2024-10-05 12:00 +1030",
			[]string{"2024-10-06 02:30 +1100", "2024-10-07 02:15 +1100"}},
		{"a repeat of half an hour", "Australia/Lord_Howe", 1, 45, nil, "2024-04-06 12:00 +1100",
			[]string{"2024-04-07 01:45 +1100", "2024-04-08 01:45 +1030"}},
		{"no midnight", "America/Santiago", 0, 0, nil, "2023-09-02 12:00 -0400",
			[]string{"2023-09-03 01:00 -0300", "2023-09-04 00:00 -0300"}},
		{"a repeat before midnight", "America/Santiago", 23, 30, nil, "2023-04-01 12:00 -0300",
			[]string{"2023-04-01 23:30 -0300", "2023-04-02 23:30 -0400"}},
		{"a gap after midnight", "America/Havana", 0, 30, nil, "2023-03-11 12:00 -0500",
			[]string{"2023-03-12 01:00 -0400", "2023-03-13 00:30 -0400"}},
		{"two midnights", "America/Havana", 0, 0, nil, "2023-11-04 12:00 -0400",
			[]string{"2023-11-05 00:00 -0400", "2023-11-06 00:00 -0500"}},
		{"no midnight on the chosen day", "America/Sao_Paulo", 0, 0, []time.Weekday{time.Sunday}, "2017-10-09 00:00 -0300",
			[]string{"2017-10-15 01:00 -0200", "2017-10-22 00:00 -0200"}},
		{"a midnight that is put off", "America/Sao_Paulo", 0, 0, nil, "2018-02-17 12:00 -0200",
			[]string{"2018-02-18 00:00 -0300", "2018-02-19 00:00 -0300"}},
		{"a repeat that goes back to the day before", "America/St_Johns", 0, 0, nil, "2006-10-28 23:30 -0330",
			[]string{"2006-10-30 00:00 -0330"}},
		{"a skipped day", "Pacific/Apia", 9, 0, nil, "2011-12-29 00:00 -1000",
			[]string{"2011-12-29 09:00 -1000", "2011-12-31 00:00 +1400", "2011-12-31 09:00 +1400"}},
		{"a skipped day that ends at the next time", "Pacific/Apia", 0, 0, nil, "2011-12-29 00:00 -1000",
			[]string{"2011-12-31 00:00 +1400", "2012-01-01 00:00 +1400"}},
		{"a skipped day that is chosen", "Pacific/Apia", 9, 0, []time.Weekday{time.Friday}, "2011-12-29 00:00 -1000",
			[]string{"2011-12-31 00:00 +1400", "2012-01-06 09:00 +1400"}},
		{"a skipped day that is not chosen", "Pacific/Apia", 9, 0, []time.Weekday{time.Saturday}, "2011-12-29 00:00 -1000",
			[]string{"2011-12-31 09:00 +1400", "2012-01-07 09:00 +1400"}},
		{"local days, in any order", "Asia/Tokyo", 1, 0, []time.Weekday{time.Friday, time.Monday, time.Friday}, "2025-06-01 00:00 +0000",
			[]string{"2025-06-02 01:00 +0900", "2025-06-06 01:00 +0900", "2025-06-09 01:00 +0900"}},
		{"the end of a leap year under a yearly rule", "Europe/Berlin", 12, 0, nil, "2040-12-30 12:00 +0100",
			[]string{"2040-12-31 12:00 +0100", "2041-01-01 12:00 +0100", "2041-01-02 12:00 +0100", "2041-01-03 12:00 +0100"}},
		{"a leap day", "UTC", 23, 59, nil, "2024-02-28 23:59 +0000",
			[]string{"2024-02-29 23:59 +0000", "2024-03-01 23:59 +0000"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			calendar := pools.Daily(test.hour, test.minute, loadLocation(t, test.zone), test.days...)
			at, err := time.Parse(layout, test.after)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for range test.want {
				at = calendar.Next(at)
				got = append(got, at.Format(layout))
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestDailyIsStrictlyAfterItsArgument(t *testing.T) {
	calendar := pools.Daily(6, 0, time.UTC)
	today := time.Date(2025, time.May, 5, 6, 0, 0, 0, time.UTC)
	tomorrow := today.Add(24 * time.Hour)
	for lead, want := range map[time.Duration]time.Time{-1: today, 0: tomorrow, 1: tomorrow} {
		got := calendar.Next(today.Add(lead))
		if !got.Equal(want) {
			t.Errorf("%v past the time: got %v, want %v", lead, got, want)
		}
	}
}

func TestDailyCopiesItsDays(t *testing.T) {
	days := []time.Weekday{time.Monday}
	calendar := pools.Daily(6, 0, time.UTC, days...)
	days[0] = time.Tuesday
	got := calendar.Next(time.Unix(0, 0)).Weekday()
	if got != time.Monday {
		t.Errorf("the next time is on a %v", got)
	}
}

func TestDailyPanicsOnABadArgument(t *testing.T) {
	for want, call := range map[string]func(){
		"hour -1":         func() { pools.Daily(-1, 0, time.UTC) },
		"hour 24":         func() { pools.Daily(24, 0, time.UTC) },
		"minute -1":       func() { pools.Daily(0, -1, time.UTC) },
		"minute 60":       func() { pools.Daily(0, 60, time.UTC) },
		"location is nil": func() { pools.Daily(0, 0, nil) },
		"day -1":          func() { pools.Daily(0, 0, time.UTC, -1) },
		"day 7":           func() { pools.Daily(0, 0, time.UTC, time.Monday, 7) },
	} {
		t.Run(want, func(t *testing.T) {
			defer func() {
				got := fmt.Sprint(recover())
				if !strings.Contains(got, want) {
					t.Errorf("the panic is %s", got)
				}
			}()
			call()
		})
	}
}

// nextByWatching looks at the clock every minute, and returns the first time past after at which
// the clock has newly reached or passed hour:minute of a chosen day.
func nextByWatching(after time.Time, hour, minute int, location *time.Location, days []time.Weekday) time.Time {
	read := func(t time.Time) time.Time {
		_, offset := t.In(location).Zone()
		return t.UTC().Add(time.Duration(offset) * time.Second)
	}
	now := after.Truncate(time.Minute).Add(-26 * time.Hour)
	highest := read(now)
	for {
		now = now.Add(time.Minute)
		for highest.Before(read(now)) {
			highest = highest.Add(time.Minute)
			chosen := len(days) == 0 || slices.Contains(days, highest.Weekday())
			if chosen && highest.Hour() == hour && highest.Minute() == minute && now.After(after) {
				return now
			}
		}
	}
}

// clockChanges returns, for each change of offset from 1975 to 2045, the hour in UTC before it.
func clockChanges(location *time.Location) []time.Time {
	differ := func(a, b time.Time) bool {
		_, first := a.In(location).Zone()
		_, second := b.In(location).Zone()
		return first != second
	}
	var changes []time.Time
	for day := time.Date(1975, time.January, 1, 0, 0, 0, 0, time.UTC); day.Year() <= 2045; day = day.AddDate(0, 0, 1) {
		if !differ(day, day.AddDate(0, 0, 1)) {
			continue
		}
		hour := day
		for !differ(hour, hour.Add(time.Hour)) {
			hour = hour.Add(time.Hour)
		}
		changes = append(changes, hour)
	}
	return changes
}

func TestDailyAgreesWithWatchingTheClock(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	within := func(limit time.Duration) time.Duration { return time.Duration(random.Int64N(int64(2*limit))) - limit }
	for _, zone := range []string{
		"Europe/Berlin", "Europe/Dublin", "Australia/Lord_Howe", "America/Santiago", "America/Havana", "America/Sao_Paulo",
		"America/St_Johns", "America/Nuuk", "Pacific/Apia", "Pacific/Kwajalein", "Antarctica/Troll", "Africa/Casablanca",
	} {
		location := loadLocation(t, zone)
		changes := clockChanges(location)
		for range 60 {
			change := changes[random.IntN(len(changes))].In(location)
			// A time of day near the change is likely to be skipped or repeated.
			_, offset := change.Zone()
			hour, minute, _ := change.Add(time.Hour + within(90*time.Minute)).In(time.FixedZone("", offset)).Clock()
			var days []time.Weekday
			for range random.IntN(2) * 4 {
				days = append(days, time.Weekday(random.IntN(7)))
			}
			for _, after := range []time.Time{change.Add(within(3 * time.Hour)), change.Add(within(30 * time.Hour)).UTC()} {
				got := pools.Daily(hour, minute, location, days...).Next(after)
				want := nextByWatching(after, hour, minute, location, days)
				if !got.Equal(want) {
					t.Errorf("%02d:%02d in %s on %v, after %v: got %v, want %v", hour, minute, zone, days, after, got, want.In(location))
				}
			}
		}
	}
}
