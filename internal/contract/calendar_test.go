//go:build withpools

package contract

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

type calendar func(time.Time) time.Time

func (c calendar) Next(after time.Time) time.Time { return c(after) }

// hourly counts from the start of a bubble, which is at midnight.
var hourly = calendar(func(after time.Time) time.Time { return after.Truncate(time.Hour).Add(time.Hour) })

// hourlyThen gives n times, and then asks rest.
func hourlyThen(n int, rest calendar) calendar {
	return func(after time.Time) time.Time {
		if n--; n < 0 {
			return rest(after)
		}
		return hourly(after)
	}
}

func noTime(time.Time) time.Time         { return time.Time{} }
func sameTime(after time.Time) time.Time { return after }

// wantOutcome checks that f has settled with err, and returns its result.
func (r *opsRig) wantOutcome(f jobFuture, err error) string {
	r.Helper()
	result, got := r.outcome(f)
	if !errors.Is(got, err) {
		r.Errorf("the future has %v, want %v", got, err)
	}
	return result
}

func (r *opsRig) outcome(f jobFuture) (string, error) {
	r.Helper()
	synctest.Wait()
	select {
	case <-f.Done():
	default:
		r.Fatal("the future has not settled")
	}
	return f.Get(background)
}

func TestATaskRunsAtItsCalendarsTimes(t *testing.T) {
	eachOpsPool(t, scheduledPools, func(r *opsRig) {
		r.until(7 * time.Minute)
		f := r.admitted(r.scheduleOn(r.job("a", sec), calendar(func(after time.Time) time.Time {
			r.Stats() // which needs the lock
			return hourly(after)
		})))
		must(r.T, r.WaitIdle(background))
		r.until(150 * time.Minute)
		equal(r.T, "Cancel", f.Cancel(), true)
		r.wantOutcome(f, context.Canceled)
		r.until(day)
		r.wantStarts("a@1h0m0s a@2h0m0s")
		equal(r.T, "Completed", r.Stats().Completed, 2)
	})
}

func TestTimesThatPassDuringARun(t *testing.T) {
	for names, want := range map[string]string{skippingPools: "a@1h0m0s a@4h0m0s", catchUpPools: "a@1h0m0s a@3h30m0s a@3h30m0s a@4h0m0s"} {
		eachOpsPool(t, names, func(r *opsRig) {
			lasts := 150 * time.Minute
			r.admitted(r.scheduleOn(opsJob{Do: func(ctx context.Context) error {
				defer func() { lasts = 0 }()
				return r.job("a", lasts).Do(ctx)
			}}, hourly))
			r.until(4 * time.Hour)
			r.wantStarts(want)
		})
	}
}

func TestAZeroTimeEndsTheSeriesWithTheLastOutcome(t *testing.T) {
	eachOpsPool(t, scheduledPools, func(r *opsRig) {
		good := r.admitted(r.scheduleOn(r.job("a", 0), hourlyThen(2, noTime)))
		bad := r.admitted(r.scheduleOn(failingJob("b"), hourlyThen(1, noTime)))
		r.until(2 * time.Hour)
		equal(r.T, "the result", r.wantOutcome(good, nil), "a")
		r.wantOutcome(bad, errFlaky)
		r.wantStarts("a@1h0m0s a@2h0m0s")
		r.wantLists("", "")
		equal(r.T, "Cancel", good.Cancel(), false)
	})
}

func TestABadFirstTimeIsAnError(t *testing.T) {
	eachOpsPool(t, scheduledPools, func(r *opsRig) {
		past := calendar(func(after time.Time) time.Time { return after.Add(-sec) })
		for i, c := range []pools.Calendar{nil, calendar(noTime), calendar(sameTime), past} {
			if _, err := r.scheduleOn(r.job("a", 0), c); err == nil {
				r.Errorf("calendar %d was accepted", i)
			}
		}
		equal(r.T, "Accepted", r.Stats().Accepted, 0)
	})
}

func TestALaterFaultEndsTheSeriesAndIsReported(t *testing.T) {
	for says, fault := range map[string]calendar{
		"the calendar gave": sameTime,
		"oops":              func(time.Time) time.Time { panic("oops") },
		"Goexit":            func(after time.Time) time.Time { runtime.Goexit(); return after },
	} {
		eachOpsPool(t, scheduledPools, func(r *opsRig) {
			f := r.admitted(r.scheduleOn(r.job("a", 0), hourlyThen(1, fault)))
			r.until(3 * time.Hour)
			if _, err := r.outcome(f); err == nil {
				r.Errorf("%s: the future has no error", says)
			}
			r.wantReports(1, says)
			r.execute("b", 0)
			r.wantStarts("a@1h0m0s b@3h0m0s")
			equal(r.T, "Failed", r.Stats().Failed, 0)
		})
	}
}

func TestRetriesKeepTheirBackOff(t *testing.T) {
	eachOpsPool(t, "FlowTimed", func(r *opsRig) {
		r.admitted(r.scheduleOn(opsJob{Do: func(ctx context.Context) error { return errors.Join(r.job("a", 0).Do(ctx), errFlaky) }}, hourly))
		r.until(2 * time.Hour)
		r.wantStarts("a@1h0m0s a@1h0m1s a@1h0m3s a@2h0m0s")
	})
}

func TestAStepForwardMakesATaskAtMostAMinuteLate(t *testing.T) {
	for names, runs := range map[string]uint64{skippingPools: 1, catchUpPools: 3} {
		eachOpsPool(t, names, func(r *opsRig) {
			r.admitted(r.scheduleOn(r.job("a", 0), hourly))
			r.until(sec)
			wallStep.Store(int64(210 * time.Minute))
			r.until(sec + time.Minute)
			equal(r.T, "runs", r.Stats().Completed, runs)
			r.until(30*time.Minute - 1)
			equal(r.T, "runs before four by the wall clock", r.Stats().Completed, runs)
			r.until(30 * time.Minute)
			equal(r.T, "runs at four", r.Stats().Completed, runs+1)
		})
	}
}

func TestAStepBackRunsNoTimeEarlyOrTwice(t *testing.T) {
	for at, want := range map[time.Duration]string{
		time.Hour - sec:   "a@2h30m0s a@3h30m0s", // while the timer is set for the run itself
		time.Hour + sec:   "a@1h0m0s a@3h30m0s",  // during the run
		time.Hour + 5*sec: "a@1h0m0s a@3h30m0s",
	} {
		eachOpsPool(t, scheduledPools, func(r *opsRig) {
			r.admitted(r.scheduleOn(r.job("a", 2*sec), hourly))
			r.until(at)
			wallStep.Store(int64(-90 * time.Minute))
			r.until(4 * time.Hour)
			r.wantStarts(want)
		})
	}
}

func TestACalendarTaskKeepsItsPlaceAmongOthers(t *testing.T) {
	eachOpsPool(t, scheduledPools, func(r *opsRig) {
		r.execute("x", day)
		r.execute("y", 2*time.Hour)
		r.admitted(r.scheduleOn(r.job("b", sec), hourlyThen(1, noTime)))
		r.admitted(r.schedule(r.job("a", sec), 30*time.Minute))
		r.admitted(r.schedule(r.job("c", sec), 90*time.Minute))
		r.until(3 * time.Hour)
		r.wantStarts("x@0s y@0s a@2h0m0s b@2h0m1s c@2h0m2s")
	})
}

func TestAStopEndsACalendarTask(t *testing.T) {
	eachOpsPool(t, scheduledPools, func(r *opsRig) {
		f := r.admitted(r.scheduleOn(r.job("a", 0), hourly))
		must(r.T, r.Shutdown(background))
		r.wantOutcome(f, pools.ErrShutdown)
		r.wantStarts("")
	})
	eachOpsPool(t, "Timed FlowTimed", func(r *opsRig) {
		ofOneKey := func(name string) opsJob { return opsJob{Name: name, Key: "k"} }
		f := r.admitted(r.scheduleOn(ofOneKey("b"), hourly))
		r.admitted(r.schedule(ofOneKey("a"), 30*time.Minute))
		r.admitted(r.schedule(ofOneKey("c"), 90*time.Minute))
		equal(r.T, "handed back", joinedNames(r.ShutdownNow()), "a b c")
		r.wantOutcome(f, pools.ErrShutdown)
	})
}

func TestATaskThatCatchesUpStarvesNoCall(t *testing.T) {
	eachOpsPool(t, catchUpPools, func(r *opsRig) {
		r.admitted(r.repeat(r.job("a", time.Millisecond), time.Nanosecond))
		r.admitted(r.repeat(r.job("b", time.Millisecond), time.Nanosecond))
		r.until(10 * time.Millisecond)
		for _, name := range []string{"a2", "c"} {
			ctx, cancel := context.WithTimeout(background, 5*time.Millisecond)
			_, err := r.Call(ctx, r.job(name, 0))
			cancel()
			must(r.T, err)
		}
	})
}

// On one processor the test gets its turn whenever the stop yields.
func TestOtherCallsGoOnWhileShutdownNowHandsBackManyCalendars(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	const tasks, takenAtOnce = 5000, 256
	eachOpsPool(t, "Timed", func(r *opsRig) {
		for range tasks {
			r.admitted(r.scheduleOn(r.job("a", 0), hourly))
		}
		returned := make(chan []opsJob, 1)
		go func() { returned <- r.ShutdownNow() }()
		stats := r.Stats()
		for ; stats.State == pools.Running; stats = r.Stats() {
			runtime.Gosched()
		}
		equal(r.T, "tasks still queued at the first turn", stats.Queued, tasks-takenAtOnce)
		equal(r.T, "tasks that came back", len(<-returned), tasks)
	}, pools.WithQueueCapacity(tasks))
}
