//go:build withpools

package contract

import (
	"strings"
	"testing"
	"time"

	"github.com/poolgen/poolgen/internal/contract/opspools"
	"github.com/poolgen/poolgen/runtime/pools"
)

// at schedules a job of a second for when the wall clock shows so much after the test's beginning.
func (r *opsRig) at(name string, wall time.Duration) jobFuture {
	r.Helper()
	return r.admitted(r.scheduleAt(r.job(name, sec), r.began.Add(wall).Round(0)))
}

// wantOrder is wantStarts without the times.
func (r *opsRig) wantOrder(want string) {
	r.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	var names []string
	for _, start := range r.starts {
		name, _, _ := strings.Cut(start, "@")
		names = append(names, name)
	}
	equal(r.T, "order", strings.Join(names, " "), want)
}

func TestAStepOfTheWallClockMovesAPointInTimeAndNoDelay(t *testing.T) {
	for step, want := range map[time.Duration]string{
		time.Hour:  "a@2h0m0s d@2h30m0s",
		-time.Hour: "d@2h30m0s a@4h0m0s",
	} {
		eachOpsPool(t, scheduledPools, func(r *opsRig) {
			r.admitted(r.schedule(r.job("d", sec), 150*time.Minute))
			r.at("a", 3*time.Hour)
			r.until(time.Minute)
			wallStep.Store(int64(step))
			r.until(day)
			r.wantStarts(want)
		})
	}
}

func TestAStepBackJustBeforeAPointInTimeDoesNotRunItEarly(t *testing.T) {
	eachOpsPool(t, scheduledPools, func(r *opsRig) {
		r.at("a", time.Hour)
		r.until(time.Hour - time.Millisecond)
		wallStep.Store(int64(-time.Hour))
		r.until(day)
		r.wantStarts("a@2h0m0s")
	})
}

func TestPointsInTimeThatAStepPassesRunInOrderWithinAMinute(t *testing.T) {
	eachOpsPool(t, scheduledPools, func(r *opsRig) {
		r.at("c", 3*time.Hour)
		r.at("a", time.Hour)
		r.at("z", day)
		r.at("b", 2*time.Hour)
		wallStep.Store(int64(5 * time.Hour))
		r.until(time.Minute)
		r.wantOrder("a b c")
	}, pools.WithWorkers(1, 1))
}

func TestEqualPointsInTimeKeepTheirOrderAcrossSteps(t *testing.T) {
	for _, step := range []time.Duration{time.Hour, -time.Hour} {
		eachOpsPool(t, scheduledPools, func(r *opsRig) {
			r.at("a", 3*time.Hour)
			wallStep.Store(int64(step))
			r.at("b", 3*time.Hour)
			r.until(10 * time.Minute)
			r.at("c", 3*time.Hour)
			r.until(day)
			r.wantOrder("a b c")
		}, pools.WithWorkers(1, 1))
	}
}

func TestAStepWhileASubmitterWaitsForRoomMovesItsTask(t *testing.T) {
	for step, want := range map[time.Duration]string{
		time.Hour:  "d@10m0s a@1h0m0s",
		-time.Hour: "d@10m0s a@3h0m0s",
	} {
		eachOpsPool(t, scheduledPools, func(r *opsRig) {
			r.admitted(r.schedule(r.job("d", sec), 10*time.Minute))
			time.AfterFunc(time.Minute, func() { wallStep.Store(int64(step)) })
			r.at("a", 2*time.Hour)
			equal(r.T, "wait for room", time.Since(r.began), 10*time.Minute)
			r.until(day)
			r.wantStarts(want)
		}, pools.WithQueueCapacity(1))
	}
}

func TestThePoolWatchesTheWallClockOnlyWhileAPointInTimeIsToCome(t *testing.T) {
	readsUntil := func(r *opsRig, end time.Duration) int64 {
		countWallReads.Store(true)
		defer countWallReads.Store(false)
		before := wallReads.Load()
		r.until(end)
		return wallReads.Load() - before
	}
	eachOpsPool(t, scheduledPools, func(r *opsRig) {
		r.at("x", time.Hour).Cancel()
		equal(r.T, "reads after Cancel", readsUntil(r, time.Hour), 0)

		r.admitted(r.schedule(r.job("d", sec), day))
		r.at("a", 3*time.Hour)
		if reads := readsUntil(r, 2*time.Hour); reads < 60 || reads > 4*60 {
			r.Errorf("%d reads in an hour", reads)
		}
		r.until(3*time.Hour + time.Minute)
		equal(r.T, "reads while only a delay is left", readsUntil(r, 2*day), 0)
		r.wantStarts("a@3h0m0s d@25h0m0s")
	})
}

// This runs in real time, since no time in a bubble has a monotonic reading.
func TestAPointInTimeWithAMonotonicReadingIsADelay(t *testing.T) {
	wallStep.Store(int64(2 * time.Hour))
	defer resetWallClock()
	p, err := opspools.NewTimedPool(&opspools.Script{})
	if err != nil {
		t.Fatal(err)
	}
	inAnHour := time.Now().Add(time.Hour)
	for name, at := range map[string]time.Time{"monotonic": inAnHour, "wall": inAnHour.Round(0)} {
		if _, err := p.ScheduleAt(background, opsJob{Name: name}, at); err != nil {
			t.Fatal(err)
		}
	}
	if err := p.WaitIdle(background); err != nil {
		t.Fatal(err)
	}
	if left := joinedNames(p.ShutdownNow()); left != "monotonic" {
		t.Errorf("still waiting: %q", left)
	}
}
