//go:build withpools

package crontest

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"
	_ "time/tzdata"

	"github.com/robfig/cron/v3"

	"github.com/poolgen/poolgen/runtime/pools"
)

type pool[F any] interface {
	ScheduleOn(context.Context, string, pools.Calendar) (F, error)
	Close() error
}

// runs returns the times in Berlin at which a pool runs a cron line, in the three days after from.
func runs[P pool[F], F any](t *testing.T, build func(func(context.Context, string) error, ...pools.Option) (P, error), line string, from time.Time) (times []string) {
	synctest.Test(t, func(t *testing.T) {
		check := func(err error) {
			t.Helper()
			if err != nil {
				t.Fatal(err)
			}
		}
		berlin, err := time.LoadLocation("Europe/Berlin")
		check(err)
		calendar, err := cron.ParseStandard("CRON_TZ=Europe/Berlin " + line)
		check(err)
		time.Sleep(time.Until(from))
		p, err := build(func(context.Context, string) error {
			times = append(times, time.Now().In(berlin).Format("2 15:04:05 MST"))
			return nil
		})
		check(err)
		_, err = p.ScheduleOn(t.Context(), "report", calendar)
		check(err)
		time.Sleep(72 * time.Hour)
		check(p.Close())
	})
	return times
}

func TestDaylightSaving(t *testing.T) {
	// Each is midnight before the eve of a change.
	spring, autumn := time.Date(2025, time.March, 28, 23, 0, 0, 0, time.UTC), time.Date(2025, time.October, 24, 22, 0, 0, 0, time.UTC)
	for _, test := range []struct {
		name, line string
		from       time.Time
		want       []string
	}{
		{"a short day", "0 4 * * *", spring, []string{"29 04:00:00 CET", "30 04:00:00 CEST", "31 04:00:00 CEST"}},
		{"a long day", "0 4 * * *", autumn, []string{"25 04:00:00 CEST", "26 04:00:00 CET", "27 04:00:00 CET"}},
		{"a time that is left out", "30 2 * * *", spring, []string{"29 02:30:00 CET", "31 02:30:00 CEST"}},
		{"a time that comes twice", "30 2 * * *", autumn, []string{"25 02:30:00 CEST", "26 02:30:00 CEST", "26 02:30:00 CET", "27 02:30:00 CET"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			plain, flow := runs(t, NewPlainPool, test.line, test.from), runs(t, NewFlowPool, test.line, test.from)
			if !slices.Equal(plain, test.want) || !slices.Equal(flow, test.want) {
				t.Errorf("the plain pool ran at %q and the flow pool at %q, want %q", plain, flow, test.want)
			}
		})
	}
}
