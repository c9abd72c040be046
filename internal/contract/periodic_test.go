//go:build withpools

package contract

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

// ticker is a periodic task that notes the second at which each run starts.
type ticker struct {
	mu     sync.Mutex
	starts []float64
}

// task makes run n do work(n).
func (k *ticker) task(work func(run int) error) Task {
	epoch := time.Now()
	return Task{Body: func(context.Context) (int, error) {
		k.mu.Lock()
		run := len(k.starts)
		k.starts = append(k.starts, time.Since(epoch).Seconds())
		k.mu.Unlock()
		return 0, work(run)
	}}
}

// until returns the starts once some more time has passed.
func (k *ticker) until(r *rig, d time.Duration) []float64 {
	time.Sleep(d)
	r.stats()
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Clone(k.starts)
}

func taking(d time.Duration) func(int) error { return func(int) error { time.Sleep(d); return nil } }

func TestFixedRateDoesNotDrift(t *testing.T) {
	each(t, scheduled, fixed(2, 1), func(r *rig) {
		var k ticker
		r.keep(r.ScheduleAtFixedRate(background, k.task(taking(300*time.Millisecond)), 2*time.Second, time.Second))
		starts := k.until(r, 501*time.Second)
		equal(r.t, "runs", len(starts), 500)
		for n, start := range starts {
			equal(r.t, "start", start, float64(2+n))
		}
	})
}

func TestFixedDelayCountsFromTheEndOfARun(t *testing.T) {
	each(t, scheduled, fixed(2, 1), func(r *rig) {
		var k ticker
		r.keep(r.ScheduleWithFixedDelay(background, k.task(taking(3*time.Second)), time.Second, 2*time.Second))
		equalSlices(r.t, "starts", k.until(r, 12*time.Second), []float64{1, 6, 11})
	})
}

func TestAStallFollowsMissed(t *testing.T) {
	each(t, scheduled, fixed(2, 1), func(r *rig) {
		var k ticker
		r.keep(r.ScheduleAtFixedRate(background, k.task(func(run int) error {
			if run == 0 {
				time.Sleep(300500 * time.Millisecond)
			}
			return nil
		}), 0, time.Second))
		want := []float64{0, 301, 302}
		if r.CatchUp {
			want = slices.Insert(want, 1, slices.Repeat([]float64{300.5}, 300)...)
		}
		equalSlices(r.t, "starts", k.until(r, 302*time.Second), want)
	})
}

func TestARunThatStartsLateStillHappens(t *testing.T) {
	each(t, and(scheduled, func(v Variant) bool { return !v.CatchUp }), fixed(1, 1), func(r *rig) {
		var k ticker
		r.execute(1)
		r.keep(r.ScheduleAtFixedRate(background, k.task(taking(0)), 0, 2*time.Second))
		time.Sleep(5 * time.Second)
		r.finish(1)
		equalSlices(r.t, "starts", k.until(r, 3*time.Second), []float64{5, 6, 8})
	})
}

func TestLongRunsOfAShortPeriodNeverOverlapOrPileUp(t *testing.T) {
	each(t, scheduled, fixed(3, 1), func(r *rig) {
		var k ticker
		r.keep(r.ScheduleAtFixedRate(background, k.task(taking(time.Second)), 0, time.Millisecond))
		for n := range 50 {
			equal(r.t, "runs", len(k.until(r, time.Second)), n+2)
			s := r.stats()
			check(r.t, s.Active == 1 && s.Queued == 0 && int(s.Accepted) == n+2, "got %+v", s)
			wantError(r.t, r.TryExecute(background, r.task(1)), pools.ErrRejected) // it keeps its slot
		}
	})
}

func TestAFailedRunFollowsOnFailure(t *testing.T) {
	for _, failure := range []struct {
		want error
		fail func(Event) error
	}{{errPlanned, func(Event) error { return errPlanned }}, {errPlanned, panicking}, {pools.ErrGoexit, exiting}} {
		each(t, scheduled, fixed(1, 1), func(r *rig) {
			var k ticker
			f := r.keep(r.ScheduleAtFixedRate(background, k.task(func(run int) error {
				if run == 1 {
					return failure.fail(Event{})
				}
				return nil
			}), 0, time.Second))
			starts := k.until(r, 3*time.Second)
			r.reported(failure.want)
			if r.StopOnFailure {
				equalSlices(r.t, "starts", starts, []float64{0, 1})
				r.outcome(f, 0, failure.want)
			} else {
				equalSlices(r.t, "starts", starts, []float64{0, 1, 2, 3})
				r.unsettled(f)
			}
			equal(r.t, "Cancel", f.Cancel(), !r.StopOnFailure)
		})
	}
}

func TestCancelDuringARunEndsTheTaskOnceItReturns(t *testing.T) {
	each(t, scheduled, fixed(1, 1), func(r *rig) {
		f := r.keep(r.ScheduleAtFixedRate(background, r.task(1), 0, time.Second))
		r.running(1)
		equalSlices(r.t, "Cancel, twice", []bool{f.Cancel(), f.Cancel()}, []bool{true, false})
		if contextual(r.Variant) {
			wantError(r.t, r.ctx(1).Err(), context.Canceled)
		}
		r.unsettled(f)
		r.finish(1)
		r.outcome(f, 0, context.Canceled)
		equal(r.t, "a late Cancel", f.Cancel(), false)
		r.dropped(nil)
		must(r.t, r.TryExecute(background, r.task(2)))
	})
}

func TestShutdownEndsPeriodicTasksUnlessTheyDrain(t *testing.T) {
	each(t, scheduled, fixed(2, 2), func(r *rig) {
		var k ticker
		running := r.keep(r.ScheduleAtFixedRate(background, r.task(1), 0, time.Hour))
		waiting := r.keep(r.ScheduleWithFixedDelay(background, k.task(taking(0)), time.Second, time.Second))
		closing := r.begin(r.Close).blocks()
		r.finish(1)
		if starts := k.until(r, 2*time.Second); r.PeriodicDrains {
			equalSlices(r.t, "starts", starts, []float64{1, 2})
			closing.blocks()
			equal(r.t, "Cancel", waiting.Cancel(), true)
			equalSlices(r.t, "handed back", idsOf(r.ShutdownNow()), []int{1})
			r.dropped(context.Canceled, 0)
		} else {
			equalSlices(r.t, "starts", starts, nil)
			r.outcome(waiting, 0, pools.ErrShutdown)
			r.dropped(pools.ErrShutdown, 0)
		}
		r.outcome(running, 0, pools.ErrShutdown)
		equalSlices(r.t, "Cancel", []bool{running.Cancel(), waiting.Cancel()}, []bool{false, false})
		closing.returns(nil)
	})
}

func TestShutdownNowEndsAPeriodicTaskDuringItsRun(t *testing.T) {
	each(t, and(scheduled, contextual), fixed(1, 1), func(r *rig) {
		f := r.keep(r.ScheduleAtFixedRate(background, r.task(1), 0, time.Second))
		equalSlices(r.t, "handed back", idsOf(r.ShutdownNow()), nil)
		wantError(r.t, context.Cause(r.ctx(1)), pools.ErrShutdown)
		equal(r.t, "Cancel", f.Cancel(), false)
		r.fail(1)
		r.outcome(f, 0, pools.ErrShutdown)
		r.dropped(nil)
	})
}

func TestSlotsThatPassBeforeAdmissionAreNotCaughtUp(t *testing.T) {
	each(t, and(scheduled, policy(variant.Block)), fixed(1, 1), func(r *rig) {
		var k ticker
		occupant := r.schedule(1, time.Hour)
		r.begin(func() error {
			_, err := r.ScheduleAtFixedRate(background, k.task(taking(0)), time.Second, time.Second)
			return err
		})
		time.Sleep(300 * time.Second)
		occupant.Cancel()
		equalSlices(r.t, "starts", k.until(r, time.Second), []float64{300, 301})
	})
}

func TestASubmitterThatBlocksAsARunComesDueDoesNotHoldItUp(t *testing.T) {
	for range 10 {
		each(t, and(scheduled, policy(variant.Block)), fixed(1, 1), func(r *rig) {
			r.keep(r.ScheduleAtFixedRate(background, r.task(1), time.Second, time.Hour))
			go func() {
				time.Sleep(time.Second)
				_ = r.Execute(background, r.task(2))
			}()
			time.Sleep(2 * time.Second)
			r.running(1)
		})
	}
}
