//go:build generated

package suite

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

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
		r.keep(r.ScheduleAtFixedRate(bg, k.task(taking(300*time.Millisecond)), 2*time.Second, time.Second))
		starts := k.until(r, 501*time.Second)
		equal(r, "runs", len(starts), 500)
		for n, start := range starts {
			equal(r, "start", start, float64(2+n))
		}
	})
}

func TestFixedDelayCountsFromTheEndOfARun(t *testing.T) {
	each(t, scheduled, fixed(2, 1), func(r *rig) {
		var k ticker
		r.keep(r.ScheduleWithFixedDelay(bg, k.task(taking(3*time.Second)), time.Second, 2*time.Second))
		same(r, "starts", k.until(r, 12*time.Second), []float64{1, 6, 11})
	})
}

func TestAStallFollowsMissed(t *testing.T) {
	each(t, scheduled, fixed(2, 1), func(r *rig) {
		var k ticker
		r.keep(r.ScheduleAtFixedRate(bg, k.task(func(run int) error {
			if run == 0 {
				time.Sleep(300500 * time.Millisecond)
			}
			return nil
		}), 0, time.Second))
		want := []float64{0, 301, 302}
		if r.CatchUp {
			want = slices.Insert(want, 1, slices.Repeat([]float64{300.5}, 300)...)
		}
		same(r, "starts", k.until(r, 302*time.Second), want)
	})
}

func TestARunThatStartsLateStillHappens(t *testing.T) {
	each(t, and(scheduled, func(v Variant) bool { return !v.CatchUp }), fixed(1, 1), func(r *rig) {
		var k ticker
		r.execute(1)
		r.keep(r.ScheduleAtFixedRate(bg, k.task(taking(0)), 0, 2*time.Second))
		time.Sleep(5 * time.Second)
		r.finish(1)
		same(r, "starts", k.until(r, 3*time.Second), []float64{5, 6, 8})
	})
}

func TestLongRunsOfAShortPeriodNeverOverlapOrPileUp(t *testing.T) {
	each(t, scheduled, fixed(3, 1), func(r *rig) {
		var k ticker
		r.keep(r.ScheduleAtFixedRate(bg, k.task(taking(time.Second)), 0, time.Millisecond))
		for n := range 50 {
			equal(r, "runs", len(k.until(r, time.Second)), n+2)
			s := r.stats()
			r.check(s.Active == 1 && s.Queued == 0 && int(s.Accepted) == n+2, "got %+v", s)
			r.is(r.TryExecute(bg, r.task(1)), pools.ErrRejected) // it keeps its slot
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
			f := r.keep(r.ScheduleAtFixedRate(bg, k.task(func(run int) error {
				if run == 1 {
					return failure.fail(Event{})
				}
				return nil
			}), 0, time.Second))
			starts := k.until(r, 3*time.Second)
			r.reported(failure.want)
			if r.StopOnFailure {
				same(r, "starts", starts, []float64{0, 1})
				r.outcome(f, 0, failure.want)
			} else {
				same(r, "starts", starts, []float64{0, 1, 2, 3})
				r.unsettled(f)
			}
			equal(r, "Cancel", f.Cancel(), !r.StopOnFailure)
		})
	}
}

func TestCancelDuringARunEndsTheTaskOnceItReturns(t *testing.T) {
	each(t, scheduled, fixed(1, 1), func(r *rig) {
		f := r.keep(r.ScheduleAtFixedRate(bg, r.task(1), 0, time.Second))
		r.running(1)
		same(r, "Cancel, twice", []bool{f.Cancel(), f.Cancel()}, []bool{true, false})
		if contextual(r.Variant) {
			r.is(r.ctx(1).Err(), context.Canceled)
		}
		r.unsettled(f)
		r.finish(1)
		r.outcome(f, 0, context.Canceled)
		equal(r, "a late Cancel", f.Cancel(), false)
		r.dropped(nil)
		r.is(r.TryExecute(bg, r.task(2)), nil)
	})
}

func TestShutdownEndsPeriodicTasksUnlessTheyDrain(t *testing.T) {
	each(t, scheduled, fixed(2, 2), func(r *rig) {
		var k ticker
		running := r.keep(r.ScheduleAtFixedRate(bg, r.task(1), 0, time.Hour))
		waiting := r.keep(r.ScheduleWithFixedDelay(bg, k.task(taking(0)), time.Second, time.Second))
		closing := r.begin(r.Close).blocks()
		r.finish(1)
		if starts := k.until(r, 2*time.Second); r.PeriodicDrains {
			same(r, "starts", starts, []float64{1, 2})
			closing.blocks()
			equal(r, "Cancel", waiting.Cancel(), true)
			same(r, "handed back", idsOf(r.ShutdownNow()), []int{1})
			r.dropped(context.Canceled, 0)
		} else {
			same(r, "starts", starts, nil)
			r.outcome(waiting, 0, pools.ErrShutdown)
			r.dropped(pools.ErrShutdown, 0)
		}
		r.outcome(running, 0, pools.ErrShutdown)
		same(r, "Cancel", []bool{running.Cancel(), waiting.Cancel()}, []bool{false, false})
		closing.returns(nil)
	})
}

func TestShutdownNowEndsAPeriodicTaskDuringItsRun(t *testing.T) {
	each(t, and(scheduled, contextual), fixed(1, 1), func(r *rig) {
		f := r.keep(r.ScheduleAtFixedRate(bg, r.task(1), 0, time.Second))
		same(r, "handed back", idsOf(r.ShutdownNow()), nil)
		r.is(context.Cause(r.ctx(1)), pools.ErrShutdown)
		equal(r, "Cancel", f.Cancel(), false)
		r.fail(1)
		r.outcome(f, 0, pools.ErrShutdown)
		r.dropped(nil)
	})
}

func TestSlotsThatPassBeforeAdmissionAreNotCaughtUp(t *testing.T) {
	each(t, and(scheduled, policy(Block)), fixed(1, 1), func(r *rig) {
		var k ticker
		occupant := r.schedule(1, time.Hour)
		r.begin(func() error {
			_, err := r.ScheduleAtFixedRate(bg, k.task(taking(0)), time.Second, time.Second)
			return err
		})
		time.Sleep(300 * time.Second)
		occupant.Cancel()
		same(r, "starts", k.until(r, time.Second), []float64{300, 301})
	})
}

func TestASubmitterThatBlocksAsARunComesDueDoesNotHoldItUp(t *testing.T) {
	for range 10 {
		each(t, and(scheduled, policy(Block)), fixed(1, 1), func(r *rig) {
			r.keep(r.ScheduleAtFixedRate(bg, r.task(1), time.Second, time.Hour))
			go func() {
				time.Sleep(time.Second)
				_ = r.Execute(bg, r.task(2))
			}()
			time.Sleep(2 * time.Second)
			r.running(1)
		})
	}
}
