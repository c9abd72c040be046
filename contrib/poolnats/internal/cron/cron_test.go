package cron

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
	_ "unsafe" // for go:linkname

	_ "github.com/nats-io/nats-server/v2/server"

	"github.com/poolgen/poolgen/internal/testmod"
)

// parseCron is the server's own code, which returns the slot after a time in nanoseconds.
//
//go:linkname parseCron github.com/nats-io/nats-server/v2/server.parseCron
func parseCron(pattern string, zone *time.Location, after int64) (time.Time, error)

var now = time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)

func TestTranslate(t *testing.T) {
	for line, want := range map[string]Schedule{
		"* * * * *":                        {Pattern: "0 * * * * *"},
		" */20\t9-11 1,15 JAN-mar/2 * \n":  {Pattern: "0 0,20,40 9,10,11 1,15 1,3 *"},
		"0 0 * * 7":                        {Pattern: "0 0 0 * * 0"},
		"0 0 * * 5-7":                      {Pattern: "0 0 0 * * 0,5,6"},
		"0 0 * * fri-sun":                  {Pattern: "0 0 0 * * 0,5,6"},
		"0 0 * * 1-7/2":                    {Pattern: "0 0 0 * * 0,1,3,5"},
		"50/5 0 29 2 *":                    {Pattern: "0 50,55 0 29 2 *"},
		"CRON_TZ=UTC 30 2 * * *":           {Pattern: "0 30 2 * * *"},
		"CRON_TZ=Europe/Berlin 30 3 * * *": {Pattern: "0 30 3 * * *", Zone: "Europe/Berlin"},
		"@every 1s":                        {Pattern: "@every 1s"},
		"@every  90m":                      {Pattern: "@every 1h30m0s"},
	} {
		if got, err := Translate(line, now); got != want || err != nil {
			t.Errorf("%q: got %+v, %v, want %+v", line, got, err, want)
		}
	}
}

func TestMistakes(t *testing.T) {
	for line, want := range map[string]string{
		"":                               "and has 0",
		"0 0 0 * * *":                    "and has 6",
		"CRON_TZ=UTC":                    "and has 0",
		"60 * * * *":                     `minute "60": "60" is not a number from 0 to 59`,
		"0 1,24 * * *":                   `hour "1,24": "24" is not a number from 0 to 23`,
		"0 0 0 * *":                      `day of month "0"`,
		"0 0 L * *":                      `"L" is not a number from 1 to 31`,
		"0 0 * june *":                   "or a name such as feb",
		"0 0 * * 8":                      "from 0 to 7",
		"0 22-2 * * *":                   "runs backwards",
		"1,,2 * * * *":                   "a value is missing",
		"-1 * * * *":                     "a value is missing",
		"*-5 * * * *":                    `"*" is not a number`,
		"*/0 * * * *":                    `the step "0"`,
		"*/90 * * * *":                   "from 1 to 60",
		"*/2/2 * * * *":                  `the step "2/2"`,
		"0 0 30 2 *":                     "never run",
		"@daily":                         `write @daily as "0 0 * * *"`,
		"@at 2030-01-01T00:00:00Z":       `"@at" is unknown`,
		"@every":                         "needs one interval",
		"@every 1d":                      `"1d" is not an interval`,
		"@every 999ms":                   "at least a second",
		"@every 1500ms":                  "whole seconds",
		"@every 2500000h":                "at most 100 years",
		"CRON_TZ=UTC @every 1h":          "takes no CRON_TZ",
		"CRON_TZ= 0 0 * * *":             "the name of a zone",
		"CRON_TZ=Local 0 0 * * *":        "the name of a zone",
		"CRON_TZ=Europe/Berln 0 0 * * *": "unknown time zone Europe/Berln",

		"CRON_TZ=Europe/Berlin 30 2 * * *":      "skip 02:30 on Sunday 28 March 2027: choose another time, or UTC",
		"CRON_TZ=Europe/Berlin 30 2 * 10 0":     "twice at 02:30 on Sunday 31 October 2027",
		"CRON_TZ=Europe/Berlin 30 2 25 3 *":     "skip 02:30 on Sunday 25 March 2029",
		"CRON_TZ=America/New_York 0 1 * * *":    "twice at 01:00 on Sunday 7 November 2027",
		"CRON_TZ=America/Santiago 0 9 * * 1-5":  "skip 09:00 on Monday 6 September 2027",
		"CRON_TZ=America/Santiago 30 * * * mon": "skip 00:30 on Monday 6 September 2027",
	} {
		if _, err := Translate(line, now); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", line, err, want)
		}
	}
}

func TestLinesThatClockChangesLeaveAlone(t *testing.T) {
	for _, line := range []string{
		"CRON_TZ=Europe/Berlin * * * * *",
		"CRON_TZ=Europe/Berlin 30 * * * *",
		"CRON_TZ=Europe/Berlin 30 2 * * 1-6",
		"CRON_TZ=Europe/Berlin 30 2 1 * *",
		"CRON_TZ=Europe/Berlin 0 0 29 2 *",
		"CRON_TZ=America/New_York */5 9-17 * * 1-5",
		"CRON_TZ=America/Santiago 0 9 * * *",
		"CRON_TZ=Asia/Kolkata 30 2 * * *",
	} {
		if _, err := Translate(line, now); err != nil {
			t.Errorf("%q: %v", line, err)
		}
	}
}

var (
	zones = []string{
		"UTC", "Europe/Berlin", "America/New_York", "America/Santiago", "America/Havana", "America/Nuuk",
		"Africa/Cairo", "Africa/Casablanca", "Asia/Beirut", "Asia/Kathmandu", "Australia/Lord_Howe", "Pacific/Chatham",
	}
	lines = []string{
		"30 2 * * *", "0 0 * * *", "30 23 * * *", "0 9 * * *", "0 9 * * 1-5", "15,45 1-3 * * sun", "0 12 * * 6",
		"0 6 1 * *", "0 6 8 4,9,10 *", "0 6 13 * fri", "0 6 */2 * 1", "0 6 1-31 * 1", "0 6 */1 * 1/2", "10/25 */7 * * 0",
	}
)

// forEachLine calls test with each line in each zone.
func forEachLine(t *testing.T, test func(line string, c calendar)) {
	for _, name := range zones {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, line := range lines {
			c, err := parseCalendar(strings.Fields(line), zone)
			if err != nil {
				t.Fatal(err)
			}
			test(line, c)
		}
	}
}

func TestFirstAgreesWithTheServer(t *testing.T) {
	t.Parallel()
	forEachLine(t, func(line string, c calendar) {
		schedule := Schedule{c.pattern(), c.zone.String()}
		for after := now; after.Year() == now.Year(); after = after.Add(109*time.Hour + 7*time.Minute + 11*time.Second) {
			got, err := schedule.First(after)
			if err != nil {
				t.Fatal(err)
			}
			// The server reads the line as the user wrote it, and as it was translated.
			for _, pattern := range []string{"0 " + line, schedule.Pattern} {
				if want, err := parseCron(pattern, c.zone, after.UnixNano()); !got.Equal(want) {
					t.Fatalf("%q in %v after %v: got %v, and the server %v, %v", pattern, c.zone, after, got, want, err)
				}
			}
		}
	})
}

// In UTC the server makes no mistakes, so its slots there are what the clocks of a zone should show.
func TestALineIsRefusedIfTheServerGetsItWrong(t *testing.T) {
	testmod.SkipUnlessSlow(t, "follows the server's code for years in each zone")
	t.Parallel()
	follow := func(c calendar, zone *time.Location, years int) string {
		var slots []byte
		slot := time.Date(now.Year(), 1, 2, 0, 0, 0, 0, zone)
		for slot.Year() < now.Year()+years {
			slots = slot.AppendFormat(slots, time.DateTime)
			var err error
			slot, err = parseCron(c.pattern(), zone, slot.UnixNano())
			if err != nil {
				t.Fatal(err)
			}
		}
		return string(slots)
	}
	forEachLine(t, func(line string, c calendar) {
		refusal := c.checkClockChanges(now)
		isRight := func(years int) bool { return follow(c, c.zone, years) == follow(c, time.UTC, years) }
		if refusal == nil && !isRight(2) {
			t.Errorf("%q in %v is accepted, and the server gets it wrong", line, c.zone)
		}
		if refusal != nil && isRight(1) && isRight(yearsChecked) {
			t.Errorf("the server gets %q right, and yet: %v", line, refusal)
		}
	})
}
