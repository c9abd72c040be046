//go:build withpools

package contract

import (
	"context"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

var scheduled = queue(variant.Scheduled)

func (r *rig) schedule(id int, delay time.Duration) Future {
	r.t.Helper()
	return r.keep(r.Schedule(background, r.task(id), delay))
}

func TestTasksRunByDueTimeAndThenByArrival(t *testing.T) {
	each(t, scheduled, fixed(1, 9), func(r *rig) {
		r.schedule(4, 3*time.Second)
		r.schedule(2, time.Second)
		f := r.keep(r.ScheduleAt(background, r.task(3), time.Now().Add(time.Second)))
		r.execute(0)
		r.schedule(1, -time.Hour)
		r.finish(0, 1)
		time.Sleep(time.Second - 1)
		r.running()
		time.Sleep(time.Nanosecond)
		r.running(2)
		time.Sleep(time.Hour)
		r.finish(2, 3)
		r.outcome(f, 30, nil)
		equalSlices(r.t, "order", r.order(), []int{0, 1, 2, 3, 4})
	})
}

func TestTasksDueTogetherGetEveryFreeWorker(t *testing.T) {
	each(t, scheduled, fixed(3, 9), func(r *rig) {
		for id := range 4 {
			r.schedule(id, time.Hour)
		}
		time.Sleep(time.Hour)
		r.running(0, 1, 2)
	})
}

func TestExtremeDurations(t *testing.T) {
	each(t, scheduled, fixed(9, 9), func(r *rig) {
		time.Sleep(time.Second) // so that a sum could overflow
		r.schedule(1, math.MinInt64)
		r.schedule(2, 0)
		r.keep(r.ScheduleAt(background, r.task(3), time.Time{}))
		r.keep(r.ScheduleAtFixedRate(background, r.task(4), -1, math.MaxInt64))
		r.keep(r.ScheduleWithFixedDelay(background, r.task(5), 0, math.MaxInt64))
		r.schedule(6, math.MaxInt64)
		r.keep(r.ScheduleAt(background, r.task(7), time.Now().AddDate(9000, 0, 0)))
		r.running(1, 2, 3, 4, 5)
		r.finish(4)
		r.finish(5)
		time.Sleep(100 * 365 * 24 * time.Hour)
		r.running(1, 2, 3)
		for _, period := range []time.Duration{0, -1, math.MinInt64} {
			_, rateErr := r.ScheduleAtFixedRate(background, r.task(8), 0, period)
			_, delayErr := r.ScheduleWithFixedDelay(background, r.task(8), 0, period)
			check(r.t, rateErr != nil && delayErr != nil, "the period %v is accepted", period)
		}
		equalSlices(r.t, "handed back", idsOf(r.ShutdownNow()), []int{6, 7, 4, 5})
	})
}

func TestEveryTaskNeedsASlotEvenBesideAnIdleWorker(t *testing.T) {
	each(t, scheduled, fixed(2, 1), func(r *rig) {
		r.Prestart()
		f := r.schedule(1, time.Hour)
		wantError(r.t, r.TryExecute(background, r.task(2)), pools.ErrRejected)
		call := r.begin(func() error { _, err := r.Schedule(background, r.task(3), time.Minute); return err })
		if r.Policy == variant.Abort {
			call.returns(pools.ErrRejected)
			return
		}
		time.Sleep(time.Minute)
		call.blocks()
		f.Cancel()
		call.returns(nil)
		r.running(3) // its delay began at the call
	})
}

func TestWaitIdleIgnoresOnlyTasksNotYetDue(t *testing.T) {
	each(t, scheduled, fixed(1, 9), func(r *rig) {
		r.schedule(1, time.Hour)
		must(r.t, r.WaitIdle(ended()))
		time.Sleep(time.Hour)
		wantError(r.t, r.WaitIdle(ended()), context.Canceled)
	})
}

func TestAScheduledTaskOutlivesItsRequestAndReportsItsFailure(t *testing.T) {
	each(t, and(scheduled, contextual), fixed(1, 9), func(r *rig) {
		ctx, cancel := context.WithCancel(tagged("request"))
		f := r.keep(r.Schedule(ctx, r.task(1), time.Second))
		cancel()
		time.Sleep(time.Second)
		equal(r.t, "value", tag(r.ctx(1)), "request")
		must(r.t, r.ctx(1).Err())
		equal(r.t, "Cancel", f.Cancel(), false)
		wantError(r.t, r.ctx(1).Err(), context.Canceled)
		r.fail(1)
		r.outcome(f, 0, errPlanned)
		r.reported(errPlanned)
		_, err := r.Schedule(ctx, r.task(2), time.Second)
		wantError(r.t, err, context.Canceled)
	})
}

func TestShutdownDropsOrAwaitsTasksNotYetDue(t *testing.T) {
	each(t, scheduled, fixed(1, 9), func(r *rig) {
		r.execute(1)
		r.schedule(2, time.Second)
		distant := r.schedule(3, time.Hour)
		time.Sleep(time.Second)
		closing := r.begin(r.Close)
		r.finish(1, 2)
		if r.DelayedDrains {
			closing.blocks()
			time.Sleep(time.Hour)
			r.finish(3)
			r.outcome(distant, 30, nil)
			closing.returns(nil)
		} else {
			closing.returnsLosses(r.unlessHooked(losses{Dropped: 1, First: pools.ErrShutdown}))
			r.outcome(distant, 0, pools.ErrShutdown)
			r.dropped(pools.ErrShutdown, 3)
		}
		equalSlices(r.t, "first to run", r.order()[:2], []int{1, 2})
		equal(r.t, "timers that fired afterwards", timersFiredIn(24*time.Hour), 0)
	})
}

func TestGoexitInTheDropHookLeavesNoTaskOut(t *testing.T) {
	each(t, and(scheduled, outerHooks, func(v Variant) bool { return !v.DelayedDrains }), fixed(1, 9), func(r *rig) {
		r.on("drop", exiting)
		r.schedule(2, 2*time.Hour)
		r.schedule(1, time.Hour)
		r.begin(r.Close)
		r.dropped(pools.ErrShutdown, 1, 2)
	})
}

func TestCancellingADistantTaskAfterShutdownTerminatesThePool(t *testing.T) {
	each(t, and(scheduled, func(v Variant) bool { return v.DelayedDrains }), fixed(1, 9), func(r *rig) {
		f := r.schedule(1, time.Hour)
		closing := r.begin(r.Close).blocks()
		equal(r.t, "Cancel", f.Cancel(), true)
		closing.returns(nil)
		equal(r.t, "timers that fired afterwards", timersFiredIn(24*time.Hour), 0)
	})
}

func TestOneDistantTaskAndManyWakeUpsKeepOneTimer(t *testing.T) {
	each(t, scheduled, fixed(1, 9), func(r *rig) {
		r.finish(0)
		r.schedule(0, time.Hour)
		for id := range 100 {
			_, err := r.Call(background, instant(id))
			must(r.t, err)
		}
		time.Sleep(sec)                       // for the timer that looks after the calls themselves
		fired := timersFiredIn(2 * time.Hour) // under core_timeout, the keep-alive has one too
		forgetsKeys := r.ByKey && fired <= 3  // before the distant task, and after
		check(r.t, fired == 1 || r.CoreTimeout && fired <= 4 || forgetsKeys, "%d timers fired", fired)
	})
}

func TestTheLastWorkerStaysWhileATaskWaits(t *testing.T) {
	each(t, and(scheduled, not(keepsCore)), fixed(3, 9), func(r *rig) {
		r.configure(pools.WithKeepAlive(0))
		r.Prestart()
		f := r.schedule(1, 48*time.Hour)
		time.Sleep(time.Second)
		equal(r.t, "timers that fired while it idled", timersFiredIn(24*time.Hour), 0)
		equal(r.t, "workers", r.stats().Workers, 1)
		f.Cancel()
		time.Sleep(time.Second)
		equal(r.t, "workers afterwards", r.stats().Workers, 0)
	})
}

func TestSchedulesCancelledUnderOneContextLeaveNothing(t *testing.T) {
	each(t, and(scheduled, not(outerHooks)), fixed(1, 9), func(r *rig) {
		const rounds = 2000
		ctx, cancel := context.WithCancel(background)
		defer cancel()
		listening := Task{Body: func(ctx context.Context) (int, error) { ctx.Done(); return 0, nil }}
		r.schedule(0, time.Hour)
		before := liveHeap()
		for range rounds {
			distant, _ := r.Schedule(ctx, listening, time.Minute)
			periodic, _ := r.ScheduleAtFixedRate(ctx, listening, 0, time.Minute)
			_, err := r.Schedule(ctx, listening, 0)
			must(r.t, err)
			must(r.t, r.WaitIdle(background))
			check(r.t, distant.Cancel() && periodic.Cancel(), "Cancel returned false")
		}
		kept := liveHeap() - before
		check(r.t, kept < 16*rounds, "%d bytes stay", kept)
	})
}

// This needs the real clock, which moves between two readings.
func TestTasksForOnePointInTimeKeepTheirOrder(t *testing.T) {
	eachSubject(t, subjects(scheduled), func(t *testing.T, s Subject) {
		pool, err := s.New(&variant.Probe{On: func(Event) error { return nil }}, nil)
		at := time.Now().Add(time.Hour)
		for id := 0; id < 100 && err == nil; id++ {
			_, err = pool.ScheduleAt(background, instant(id), at)
		}
		if err != nil {
			t.Fatal(err)
		}
		if order := idsOf(pool.ShutdownNow()); !slices.Equal(order, idsOf(instants(100))) {
			t.Errorf("the order is %v", order)
		}
		_ = pool.Close()
	})
}

func TestShutdownKeepsItsDeadlineDespiteASlowDropHook(t *testing.T) {
	each(t, and(scheduled, outerHooks, func(v Variant) bool { return !v.DelayedDrains }), fixed(1, 9), func(r *rig) {
		r.on("drop", func(Event) error { time.Sleep(time.Minute); return nil })
		r.schedule(1, time.Hour)
		r.begin(func() error { return r.Shutdown(ended()) }).returns(context.Canceled)
	})
}

func TestATaskThatIsDueGivesUpItsSlotBeforeTheAlarmRings(t *testing.T) {
	each(t, scheduled, fixed(2, 1), func(r *rig) {
		for id := range 50 {
			r.keep(r.Schedule(background, instant(id), time.Second))
			time.Sleep(time.Second)
			must(r.t, r.TryExecute(background, instant(id)))
			r.running()
		}
	})
}
