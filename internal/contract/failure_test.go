//go:build withpools

package contract

import (
	"context"
	"io/fs"
	"runtime"
	"testing"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

func (r *rig) hookOrder() []string {
	var hooks []string
	for _, e := range r.calls("start", "before", "after", "error", "drop", "stop", "terminated") {
		hooks = append(hooks, e.Hook)
	}
	return hooks
}

func panicking(Event) error { _, err := plannedPanic(); return err }
func exiting(Event) error   { runtime.Goexit(); return nil }

func TestOnlyAnErrorThatNobodySeesIsReported(t *testing.T) {
	each(t, all, fixed(2, 1), func(r *rig) {
		f := r.submit(background, 1)
		r.execute(2)
		r.fail(1)
		r.outcome(f, 0, errPlanned)
		r.reported()
		r.fail(2)
		r.reported(errPlanned)
		equal(r.t, "failed", r.stats().Failed, 2)
	})
}

func TestEveryPanicIsReportedWithItsStack(t *testing.T) {
	each(t, all, fixed(2, 1), func(r *rig) {
		f := r.submit(background, 1)
		r.execute(2)
		r.explode(1)
		r.explode(2)
		_, err := f.Get(background)
		r.panicked(err)
		for _, e := range r.reported(errPlanned, errPlanned) {
			r.panicked(e.Err)
		}
		equal(r.t, "workers", r.stats().Workers, 2)
	})
}

func TestOneWorkerSurvivesEveryKindOfFailure(t *testing.T) {
	each(t, queues, fixed(1, 9), func(r *rig) {
		r.execute(1, 2, 3, 4, 5, 6, 7, 8)
		last := r.submit(background, 9)
		closing := r.begin(r.Close)
		r.finish(1)
		r.explode(2)
		r.explode(3)
		r.finish(4)
		r.goexit(5)
		r.finish(6)
		r.fail(7)
		r.finish(8)
		r.goexit(9)
		r.outcome(last, 0, pools.ErrGoexit)
		if outerHooks(r.Variant) {
			closing.returnsLosses(losses{Failed: 1, First: pools.ErrGoexit})
		} else {
			closing.returnsLosses(losses{Failed: 5, First: errPlanned})
		}
		r.reported(errPlanned, errPlanned, pools.ErrGoexit, errPlanned)
		s := r.stats()
		check(r.t, s.Completed == 9 && s.Failed == 5 && s.LargestWorkers == 1, "got %+v", s)
	})
}

func TestAfterGetsTheRealOutcome(t *testing.T) {
	each(t, allHooks, fixed(4, 1), func(r *rig) {
		r.execute(1, 2, 3, 4)
		r.finish(1)
		r.fail(2)
		r.explode(3)
		r.goexit(4)
		after := r.calls("after")
		equal(r.t, "result", after[0].Result, 10)
		for i, want := range []error{nil, errPlanned, errPlanned, pools.ErrGoexit} {
			wantError(r.t, after[i].Err, want)
		}
		r.panicked(after[2].Err)
	})
}

func TestAPanicInBeforeOrAfterFailsTheTask(t *testing.T) {
	for hook, runs := range map[string][]int{"before": nil, "after": {1}} {
		t.Run(hook, func(t *testing.T) {
			each(t, allHooks, fixed(1, 1), func(r *rig) {
				r.on(hook, panicking)
				r.finish(1)
				_, err := r.Call(background, r.task(1))
				r.panicked(err)
				equalSlices(r.t, "handlers that ran", r.order(), runs)
				equal(r.t, "calls of after", len(r.calls("after")), 1)
				r.reported(errPlanned)
				equal(r.t, "failed", r.stats().Failed, 1)
			})
		})
	}
}

func TestAPanicInAnotherHookIsLogged(t *testing.T) {
	each(t, and(outerHooks, queues), fixed(1, 1), func(r *rig) {
		for _, hook := range []string{"error", "drop", "stop", "terminated"} {
			r.on(hook, panicking)
		}
		r.execute(1)
		r.submit(background, 2).Cancel()
		r.fail(1)
		must(r.t, r.Close())
		logged := r.calls("log")
		equal(r.t, "log lines", len(logged), 3+len(r.calls("stop")))
		for _, e := range logged {
			r.panicked(e.Err)
		}
	})
}

func TestAPanicInTheRejectHookRefusesTheTask(t *testing.T) {
	each(t, policy(variant.Custom), fixed(1, 1), func(r *rig) {
		r.on("reject", panicking)
		r.fill()
		wantError(r.t, r.Execute(background, r.task(3)), pools.ErrRejected)
		r.panicked(r.calls("log")[0].Err)
	})
}

func TestGoexitInAnyHookStrandsNothing(t *testing.T) {
	for _, hook := range []string{"start", "before", "after", "error", "drop", "reject", "stop", "terminated"} {
		t.Run(hook, func(t *testing.T) {
			each(t, and(outerHooks, queues), fixed(1, 2), func(r *rig) {
				r.execute(1)
				r.running(1)
				r.on(hook, exiting)
				cancelled := r.submit(background, 2)
				third := r.submit(background, 3)
				r.beginExecute(4)
				r.begin(func() error { cancelled.Cancel(); return nil })
				r.goexit(1)
				r.finish(3, 4)
				_, _ = third.Get(background) // some of the hooks fail it
				r.begin(r.Close).returns(nil)
			})
		})
	}
}

func TestACallThatEndsInTheDropHookSpoilsNoLaterCall(t *testing.T) {
	each(t, and(outerHooks, queues), fixed(1, 2), func(r *rig) {
		r.execute(0)
		r.on("drop", exiting)
		for range 10 { // under the race detector, a sync.Pool keeps only some of what it is given
			ctx, cancel := context.WithCancel(background)
			r.begin(func() error { _, err := r.Call(ctx, r.task(1)); return err })
			cancel()
			r.running(0)
		}
		call := r.begin(func() error { _, err := r.Call(background, r.task(2)); return err }).blocks()
		r.finish(0)
		r.fail(2)
		call.returns(errPlanned)
	})
}

func TestANilPointerAsAnErrorIsReportedLikeAnyOther(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		r.execute(1)
		r.conclude(1, func() (int, error) { return 0, (*fs.PathError)(nil) })
		equal(r.t, "reports", len(r.calls("log", "error")), 1)
	})
}

func TestANilPointerAsAnErrorReachesTheFutureOfACallerThatRanTheTask(t *testing.T) {
	each(t, policy(variant.CallerRuns), fixed(1, 1), func(r *rig) {
		r.fill()
		var future Future
		caller := r.begin(func() (err error) { future, err = r.Submit(background, r.task(3)); return err })
		r.conclude(3, func() (int, error) { return 0, (*fs.PathError)(nil) })
		caller.returns(nil)
		r.outcome(future, 0, (*fs.PathError)(nil))
		r.reported()
	})
}

func TestANilPointerAsTheErrorOfAnOlderForkFailsItsRoot(t *testing.T) {
	each(t, forkJoin, fixed(1, 1), func(r *rig) {
		f := r.root(func(s Scope) (int, error) {
			s.Fork(r.task(1))
			s.Fork(r.task(2))
			return 0, nil
		})
		r.fail(2)
		r.running(1)
		f.Cancel()
		r.conclude(1, func() (int, error) { return 0, (*fs.PathError)(nil) })
		r.outcome(f, 0, (*fs.PathError)(nil))
	})
}

func TestANilPointerAsAnErrorHidesNoFailureOfTheAfterHook(t *testing.T) {
	each(t, allHooks, fixed(1, 1), func(r *rig) {
		r.on("after", exiting)
		r.execute(1)
		r.conclude(1, func() (int, error) { return 0, (*fs.PathError)(nil) })
		r.reported(pools.ErrGoexit)
		equal(r.t, "the message", r.calls("error")[0].Err.Error(), "the error is a nil *fs.PathError\n"+pools.ErrGoexit.Error())
	})
}

func TestAPanicDoesNotMarkTheNextFailureOfItsWorker(t *testing.T) {
	each(t, allHooks, fixed(1, 9), func(r *rig) {
		_, err := r.Call(background, Task{ID: 1, Body: func(context.Context) (int, error) { return plannedPanic() }})
		r.panicked(err)
		r.on("after", func(Event) error {
			runtime.Goexit()
			return nil
		})
		_, err = r.Call(background, instant(2))
		wantError(r.t, err, pools.ErrGoexit)
		r.reported(errPlanned)
	})
}
