//go:build withpools

package contract

import (
	"context"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/poolgen/poolgen/runtime/pools"
)

func TestDailyRunsOnceOnTheNightsWhenTheClocksChange(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	for name, test := range map[string]struct {
		eve  time.Time
		want string
	}{
		"forward": {time.Date(2025, time.March, 29, 0, 0, 0, 0, berlin), "29 02:30:00 CET, 30 03:00:00 CEST, 31 02:30:00 CEST"},
		"back":    {time.Date(2025, time.October, 25, 0, 0, 0, 0, berlin), "25 02:30:00 CEST, 26 02:30:00 CEST, 27 02:30:00 CET"},
	} {
		t.Run(name, func(t *testing.T) {
			eachOpsPool(t, scheduledPools, func(r *opsRig) {
				time.Sleep(time.Until(test.eve))
				var runs []string
				job := opsJob{Do: func(context.Context) error {
					r.record(&runs, time.Now().In(berlin).Format("2 15:04:05 MST"))
					return nil
				}}
				r.admitted(r.scheduleOn(job, pools.Daily(2, 30, berlin)))
				time.Sleep(3 * day)
				must(r.T, r.Shutdown(background))
				equal(r.T, "runs", strings.Join(runs, ", "), test.want)
			})
		})
	}
}
