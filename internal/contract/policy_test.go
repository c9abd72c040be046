//go:build withpools

package contract

import (
	"context"
	"testing"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestBlockAdmitsInArrivalOrder(t *testing.T) {
	each(t, policy(variant.Block), fixed(1, 1), func(r *rig) {
		r.fill()
		third, fourth := r.beginExecute(3).blocks(), r.beginExecute(4).blocks()
		equal(r.t, "blocked", r.stats().Blocked, 2)
		r.finish(1)
		third.returns(nil)
		fourth.blocks()
		r.finish(2, 3)
		fourth.returns(nil)
		r.running(4)
	})
}

func TestBlockEndsWithItsContext(t *testing.T) {
	each(t, policy(variant.Block), fixed(1, 1), func(r *rig) {
		r.fill()
		ctx, cancel := context.WithCancel(background)
		impatient := r.begin(func() error { return r.Execute(ctx, r.task(3)) }).blocks()
		patient := r.beginExecute(4).blocks()
		cancel()
		impatient.returns(context.Canceled)
		r.finish(1, 2)
		patient.returns(nil)
		r.running(4)
		equal(r.t, "rejected", r.stats().Rejected, 1)
		r.dropped(nil)
	})
}

func TestShutdownTurnsBlockedSubmittersAwayAtOnce(t *testing.T) {
	for name, shutdown := range shutdowns {
		t.Run(name, func(t *testing.T) {
			each(t, policy(variant.Block), fixed(1, 1), func(r *rig) {
				r.fill()
				blocked := r.beginExecute(3).blocks()
				shutdown(r)
				blocked.returns(pools.ErrShutdown)
			})
		})
	}
}

var shutdowns = map[string]func(*rig){
	"Shutdown":    (*rig).beginShutdown,
	"ShutdownNow": func(r *rig) { r.ShutdownNow() },
}

func TestTryExecuteIgnoresThePolicy(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		r.fill()
		wantError(r.t, r.TryExecute(background, r.task(3)), pools.ErrRejected)
		equal(r.t, "rejected", r.stats().Rejected, 1)
		equal(r.t, "calls of hooks", len(r.calls("drop", "reject")), 0)
	})
}

func TestAbortRefuses(t *testing.T) {
	each(t, policy(variant.Abort), fixed(1, 1), func(r *rig) {
		r.fill()
		for _, err := range submissions(background, r, r.task(3)) {
			wantError(r.t, err, pools.ErrRejected)
		}
		r.dropped(nil)
	})
}

// submissions offers task through each call that takes a single one.
func submissions(ctx context.Context, r *rig, task Task) []error {
	_, batchErr := r.ExecuteBatch(ctx, []Task{task})
	_, submitErr := r.Submit(ctx, task)
	_, callErr := r.Call(ctx, task)
	return []error{r.Execute(ctx, task), r.TryExecute(ctx, task), batchErr, submitErr, callErr}
}

func TestCallerRunsHoldsUpIdlenessAndTermination(t *testing.T) {
	each(t, policy(variant.CallerRuns), fixed(1, 1), func(r *rig) {
		r.fill()
		caller := r.beginExecute(3).blocks()
		r.finish(1, 2)
		r.running(3)
		idle := r.begin(func() error { return r.WaitIdle(background) }).blocks()
		closing := r.begin(r.Close).blocks()
		r.fail(3)
		caller.returns(nil)
		idle.returns(nil)
		closing.returnsLosses(r.unlessHooked(losses{Failed: 1, First: errPlanned}))
		r.reported(errPlanned)
		s := r.stats()
		check(r.t, s.CallerRuns == 1 && s.Failed+s.Rejected == 0 && int(s.Accepted) == 1+s.QueueCapacity, "got %+v", s)
	})
}

func TestCallerRunsOnlyItsOwnTask(t *testing.T) {
	each(t, policy(variant.CallerRuns), fixed(1, 1), func(r *rig) {
		r.fill()
		r.beginExecute(3).blocks()
		r.finish(3)
		r.running(1)
		r.outcome(r.keep(r.Submit(background, instant(4))), 4, nil)
	})
}

func TestCallerRunsHasHooksAndAStateOfItsOwn(t *testing.T) {
	each(t, and(policy(variant.CallerRuns), allHooks), fixed(1, 1), func(r *rig) {
		r.fill()
		must(r.t, r.Execute(background, instant(3)))
		equalSlices(r.t, "hooks", r.hookOrder(), []string{"start", "before", "start", "before", "after", "stop"})
	})
}

func TestGoexitUnderCallerRunsEndsTheCaller(t *testing.T) {
	each(t, policy(variant.CallerRuns), fixed(1, 1), func(r *rig) {
		r.fill()
		returned := false
		caller := r.begin(func() error { err := r.Execute(background, r.task(3)); returned = true; return err })
		r.goexit(3)
		caller.returns(nil)
		r.begin(func() error { _, err := r.Call(background, r.task(4)); returned = true; return err })
		r.goexit(4)
		equal(r.t, "a call returned", returned, false)
		r.reported(pools.ErrGoexit, pools.ErrGoexit)
	})
}

func TestDiscardDropsTheNewTask(t *testing.T) {
	each(t, policy(variant.Discard), fixed(1, 1), func(r *rig) {
		r.fill()
		r.execute(3)
		r.outcome(r.submit(background, 4), 0, pools.ErrDiscarded)
		r.dropped(pools.ErrDiscarded, 3, 4)
		s := r.stats()
		check(r.t, s.Rejected == 2 && s.Dropped == 0, "got %+v", s)
	})
}

func TestDiscardOldestDropsOneTaskFromTheHead(t *testing.T) {
	each(t, and(policy(variant.DiscardOldest), outerHooks), fixed(1, 3), func(r *rig) {
		r.execute(1)
		cancelled, oldest := r.submit(background, 2), r.submit(background, 3)
		r.execute(4)
		cancelled.Cancel()
		r.execute(5)
		r.configure(pools.WithQueueCapacity(1))
		r.execute(6)
		r.outcome(oldest, 0, pools.ErrDiscarded)
		wantError(r.t, r.calls("drop")[1].Err, pools.ErrDiscarded)
		equal(r.t, "dropped", r.stats().Dropped, 2)
		equalSlices(r.t, "queue", idsOf(r.ShutdownNow()), []int{4, 5, 6})
	})
}

func TestCustomHandsTheTaskToItsHook(t *testing.T) {
	each(t, policy(variant.Custom), fixed(1, 1), func(r *rig) {
		r.fill()
		r.outcome(r.submit(tagged("mine"), 3), 0, pools.ErrDiscarded)
		equal(r.t, "the hook's ctx", tag(r.calls("reject")[0].Ctx), "mine")
		r.on("reject", func(Event) error { return errPlanned })
		wantError(r.t, r.Execute(background, r.task(4)), errPlanned)
		r.dropped(nil)
		equal(r.t, "rejected", r.stats().Rejected, 2)
	})
}

func TestAfterShutdownEveryPolicyRefuses(t *testing.T) {
	for name, shutdown := range shutdowns {
		t.Run(name, func(t *testing.T) {
			each(t, all, fixed(1, 1), func(r *rig) {
				r.fill()
				shutdown(r)
				errs := submissions(background, r, r.task(3))
				for _, err := range errs {
					wantError(r.t, err, pools.ErrShutdown)
				}
				equal(r.t, "rejected", int(r.stats().Rejected), len(errs))
				equal(r.t, "calls of hooks", len(r.calls("drop", "reject")), 0)
			})
		})
	}
}
