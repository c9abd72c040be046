//go:build withpools

package contract

import (
	"slices"
	"testing"
	"time"
)

func (r *opsRig) wantBacklog(queued, delayed int) {
	r.Helper()
	s := r.Stats()
	equal(r.T, "Queued and Delayed", [2]int{s.Queued, s.Delayed}, [2]int{queued, delayed})
}

func TestDelayedIsThePartOfQueuedThatIsNotYetDue(t *testing.T) {
	eachOpsPool(t, scheduledPools, func(r *opsRig) {
		r.execute("x y z", day)
		r.wantBacklog(1, 0)
		early := r.admitted(r.schedule(r.job("a", 0), time.Minute))
		r.admitted(r.scheduleOn(r.job("b", 0), hourly))
		r.at("c", 2*time.Hour)
		late := r.admitted(r.schedule(r.job("d", 0), 3*time.Hour))
		r.wantBacklog(5, 4)
		r.until(time.Hour) // while no worker is free to notice
		r.wantBacklog(5, 2)
		early.Cancel()
		r.wantBacklog(4, 2)
		late.Cancel()
		r.wantBacklog(3, 1)
		r.until(2 * time.Hour)
		r.wantBacklog(3, 0)
	})
}

func TestDelayedHasAPeriodicTaskBetweenItsRuns(t *testing.T) {
	eachOpsPool(t, scheduledPools, func(r *opsRig) {
		r.admitted(r.repeat(r.job("a", 2*sec), time.Minute))
		r.until(sec)
		r.wantBacklog(0, 0)
		r.until(3 * sec)
		r.wantBacklog(1, 1)
	})
}

func TestDelayedLeavesOutATaskThatBacksOff(t *testing.T) {
	eachOpsPool(t, "Flow FlowTimed", func(r *opsRig) {
		must(r.T, r.Execute(background, failingJob("a")))
		r.until(sec / 2)
		r.wantBacklog(1, 0)
	})
}

// eachHour has the ways to run a job every hour. The first run is at once or after an hour.
var eachHour = map[string]struct {
	first time.Duration
	begin func(*opsRig, opsJob)
}{
	"fixed rate": {0, func(r *opsRig, j opsJob) { r.admitted(r.repeat(j, time.Hour)) }},
	"calendar":   {time.Hour, func(r *opsRig, j opsJob) { r.admitted(r.scheduleOn(j, hourly)) }},
}

func TestMissedCountsTheSlotsThatAreSkipped(t *testing.T) {
	for name, way := range eachHour {
		for names, want := range map[string]uint64{skippingPools: 2, catchUpPools: 0} {
			t.Run(name+"/long run", func(t *testing.T) {
				eachOpsPool(t, names, func(r *opsRig) {
					way.begin(r, r.job("a", 150*time.Minute))
					r.until(way.first + 151*time.Minute)
					equal(r.T, "Missed", r.Stats().Missed, want)
				})
			})
			t.Run(name+"/busy workers", func(t *testing.T) {
				eachOpsPool(t, names, func(r *opsRig) {
					r.execute("x y", way.first+150*time.Minute)
					way.begin(r, r.job("a", sec))
					r.until(day)
					equal(r.T, "Missed", r.Stats().Missed, want)
				})
			})
		}
	}
}

func TestMissedCountsTheSlotsThatPassDuringRetries(t *testing.T) {
	// The three attempts of a period span three seconds.
	eachOpsPool(t, "FlowTimed", func(r *opsRig) {
		r.admitted(r.repeat(failingJob("a"), 2*sec))
		r.until(7500 * time.Millisecond)
		equal(r.T, "Missed", r.Stats().Missed, 2)
	})
	eachOpsPool(t, "FlowTimed", func(r *opsRig) {
		r.admitted(r.scheduleOn(failingJob("a"), calendar(func(after time.Time) time.Time { return after.Add(2 * sec) })))
		r.until(9500 * time.Millisecond)
		equal(r.T, "Missed", r.Stats().Missed, 2)
	})
}

func TestMissedCountsTheSlotsThatAStepOfTheWallClockPasses(t *testing.T) {
	eachOpsPool(t, skippingPools, func(r *opsRig) {
		r.admitted(r.scheduleOn(r.job("a", 0), hourly))
		wallStep.Store(int64(210 * time.Minute))
		r.until(time.Minute)
		equal(r.T, "Missed", r.Stats().Missed, 2)
	})
}

func TestACalendarIsAskedOnceForEachSlotFromTheLastSlot(t *testing.T) {
	eachOpsPool(t, skippingPools, func(r *opsRig) {
		var asked []time.Duration
		f := r.admitted(r.scheduleOn(r.job("a", 150*time.Minute), calendar(func(after time.Time) time.Time {
			asked = append(asked, after.Sub(r.began))
			return hourly(after)
		})))
		r.until(220 * time.Minute)
		f.Cancel()
		if want := []time.Duration{0, time.Hour, 2 * time.Hour, 3 * time.Hour}; !slices.Equal(asked, want) {
			r.Errorf("asked for the times after %v, want %v", asked, want)
		}
	})
}
