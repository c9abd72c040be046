//go:build withpools

package contract

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

var (
	oneAttempt   = pools.WithRetry(1, 0, 0)
	breaksAtOnce = pools.WithBreaker(1, 10*sec)
	breaksAtTwo  = pools.WithBreaker(2, 10*sec)
	panicsInRun  = calls(func() { panic("planned") })
	isThrottled  = returns(pools.Throttled(errFlaky, 0))
	failsForGood = returns(pools.Permanent(errFlaky))
	retriesOften = pools.WithRetry(1000, sec, sec)
)

// failsUntil makes the runs fail that end within d from now.
func failsUntil(d time.Duration) trait {
	end := time.Now().Add(d)
	return does(func(context.Context) error {
		if time.Now().Before(end) {
			return errFlaky
		}
		return nil
	})
}

func TestBreaker(t *testing.T) {
	bubble(t, "it opens, lets one probe start, and closes with its success", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, breaksAtTwo, oneAttempt, workers(3))
		r.execute(job("a", alwaysFails))
		r.wantStats("Broken=0")
		r.execute(job("b", alwaysFails))
		r.wantStats("Broken=1")
		r.execute(jobs("c d e f", takes(sec))...)
		r.until(10500 * ms)
		r.wantStats("Broken=1 Active=1 Queued=3")
		r.wantStarts("a@0s b@0s c@10s d@11s e@11s f@11s")
		r.wantStats("Broken=0")
		equal(t, "openings in the log", r.logged(`level=WARN msg="breaker opened"`), 1)
		equal(t, "their details", r.logged("error=flaky cooldown=10s"), 1)
		equal(t, "closings in the log", r.logged(`level=INFO msg="breaker closed"`), 1)
	})
	bubble(t, "each failed probe doubles the cooldown, up to eight times", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, breaksAtOnce, oneAttempt)
		r.execute(jobs("a b c d e f", alwaysFails)...)
		r.execute(job("g"), job("h", alwaysFails), job("i"))
		r.wantOrder("a@0s b@10s c@30s d@1m10s e@2m30s f@3m50s g@5m10s h@5m10s i@5m20s")
		equal(t, "openings in the log", r.logged("breaker opened"), 7)
		equal(t, "closings in the log", r.logged("breaker closed"), 2)
	})
	bubble(t, "tasks spend no attempts behind it, and probes prefer those that have not run", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, breaksAtOnce, pools.WithRetry(2, sec, sec))
		r.execute(jobs("a b c d", failsUntil(time.Minute))...)
		r.wantOrder("a@0s b@10s c@30s d@1m10s a@1m10s b@1m10s c@1m10s")
		r.wantStats("Completed=4 Failed=0")
	})
	bubble(t, "a probe looks in other keys for a task that has not run", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewJoiningKeysPool, breaksAtOnce)
		r.execute(job("a", fails(1)))
		r.until(5 * sec)
		r.execute(job("b"))
		r.wantOrder("a@0s b@10s a@10s")
	})
	bubble(t, "a probe spends an attempt", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, breaksAtOnce)
		f := r.submit(job("a", alwaysFails))
		r.wantOrder("a@0s a@10s a@30s")
		r.wantOutcome(f, "", errFlaky)
	})
	bubble(t, "another probe joins one that outlasts the cooldown, if a worker is free", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, breaksAtOnce, oneAttempt, workers(2))
		r.execute(job("a", alwaysFails))
		synctest.Wait()
		r.execute(jobs("b c d", takes(time.Minute))...)
		r.wantStarts("a@0s b@10s c@20s d@1m10s")
	})
	bubble(t, "another follows at once if a probe is skipped", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, breaksAtOnce, oneAttempt)
		r.execute(job("a", alwaysFails))
		r.submitAndEndUnheard(job("b"))
		r.execute(job("c"))
		r.wantOrder("a@0s c@10s")
	})
	bubble(t, "runs that began before it opened change nothing", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, breaksAtOnce, oneAttempt, workers(3))
		r.execute(job("a", takes(sec), alwaysFails), job("b", takes(2*sec)), job("c", takes(3*sec), alwaysFails), job("d"))
		r.wantStarts("a@0s b@0s c@0s d@11s")
	})
	bubble(t, "it opens before a slow hook has returned", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, breaksAtOnce, oneAttempt, workers(2))
		r.on("error", "a", func() { time.Sleep(5 * sec) })
		r.execute(job("a", alwaysFails))
		r.until(sec)
		r.execute(job("b"))
		r.wantOrder("a@0s b@10s")
	})
	bubble(t, "a caller waits as long as its ctx allows", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, breaksAtOnce, oneAttempt)
		r.execute(job("a", alwaysFails))
		wantError(t, errorOf(r.pool.Call(within(t, 4*sec), job("b"))), context.DeadlineExceeded)
		equal(t, "the return of Call", r.now(), 4*sec)
		must(t, errorOf(r.pool.Call(background, job("c"))))
		r.wantOrder("a@0s c@10s")
	})
	bubble(t, "a task that waits from inside does not get past it", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, breaksAtOnce, oneAttempt)
		f := r.submit(job("a", does(func(ctx context.Context) error {
			_, _ = r.pool.Call(ctx, job("b", alwaysFails))
			return errorOf(r.pool.Call(ctx, job("c")))
		})))
		r.wantOrder("a@0s b@0s c@10s")
		r.wantOutcome(f, "a")
	})
	bubble(t, "a new cooldown applies to an open breaker", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, breaksAtOnce, oneAttempt)
		r.execute(job("a", alwaysFails), job("b"))
		r.until(sec)
		r.configure(pools.WithBreaker(1, 3*sec))
		r.wantOrder("a@0s b@3s")
	})
	bubble(t, "WithBreaker gives the keys no breaker that the spec lacks", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewJoiningKeysPool, breaksAtOnce, oneAttempt)
		r.execute(job("a", alwaysFails))
		r.wantStats("Broken=1")
	})
}

func TestWhatARunShowsABreaker(t *testing.T) {
	type guardedRig = flowRig[*flowpools.GuardedPool, *flowpools.GuardedFuture]
	// effect is what a run does to a breaker, between two failures and as a probe.
	type effect struct{ opensBeforeNext, opensAfterNext, reopens bool }
	var (
		up      = effect{}
		nothing = effect{opensAfterNext: true}
		failure = effect{opensBeforeNext: true, opensAfterNext: true, reopens: true}
	)
	executes := func(traits ...trait) func(*guardedRig) {
		return func(r *guardedRig) { r.execute(job("x", traits...)) }
	}
	slow := job("x", takes(day))
	for name, test := range map[string]struct {
		run  func(*guardedRig)
		want effect
	}{
		"a success":         {executes(), up},
		"a Permanent error": {executes(failsForGood), up},
		"a panic":           {executes(panicsInRun), nothing},
		"Throttled":         {executes(isThrottled), nothing},
		"Cancel": {func(r *guardedRig) {
			f := r.submit(slow)
			synctest.Wait()
			f.Cancel()
		}, nothing},
		"a cancelled ctx": {func(r *guardedRig) {
			_, cancel := r.submitCancellable(slow)
			synctest.Wait()
			cancel()
		}, nothing},
		"an error":            {executes(alwaysFails), failure},
		"RetryAfter":          {executes(returns(pools.RetryAfter(errFlaky, sec))), failure},
		"a timeout":           {executes(takes(day)), failure},
		"a caller's deadline": {func(r *guardedRig) { r.submitUnder(within(r.T, sec), slow) }, failure},
		"a bulk call's deadline": {func(r *guardedRig) {
			_, _ = r.pool.InvokeAll(within(r.T, sec), []Job{slow})
		}, failure},
	} {
		isOpenWhenIdle := func(r *guardedRig) bool {
			must(r.T, r.pool.WaitIdle(background))
			return r.pool.Stats().Broken == 1
		}
		bubble(t, name+"/between two failures", func(t *testing.T) {
			r := newFlowRig(t, flowpools.NewGuardedPool, breaksAtTwo, oneAttempt)
			r.execute(job("a", alwaysFails))
			synctest.Wait()
			test.run(r)
			equal(t, "open after the run", isOpenWhenIdle(r), test.want.opensBeforeNext)
			r.execute(job("b", alwaysFails))
			equal(t, "open after the next failure", isOpenWhenIdle(r), test.want.opensAfterNext)
		})
		bubble(t, name+"/as a probe", func(t *testing.T) {
			r := newFlowRig(t, flowpools.NewGuardedPool, breaksAtOnce, oneAttempt)
			r.execute(job("a", alwaysFails))
			r.until(10 * sec)
			test.run(r)
			equal(t, "open after the probe", isOpenWhenIdle(r), test.want != up)
			next := r.now()
			if test.want.reopens {
				next += 20 * sec
			}
			r.execute(job("b"))
			r.wantIdleAt(next)
		})
	}
}

func TestBreakerWithBatches(t *testing.T) {
	bubble(t, "a batch is one run, and by default ten open it for ten seconds", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedBatchPool, oneAttempt)
		r.execute(many("a", 27, alwaysFails)...)
		r.wantStats("Batches=9 Broken=0")
		r.execute(many("b", 3, alwaysFails)...)
		r.wantStats("Batches=10 Broken=1")
		r.execute(many("c", 3)...)
		r.wantIdleAt(10 * sec)
	})
	bubble(t, "one success in it shows that the service is up", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedBatchPool, breaksAtOnce, oneAttempt)
		r.execute(job("a", alwaysFails), job("b"), job("c", alwaysFails))
		r.wantStats("Failed=2 Broken=0")
	})
	bubble(t, "a probe is a batch of tasks that have not run", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedBatchPool, breaksAtOnce)
		r.execute(jobs("a b c", fails(1))...)
		r.execute(jobs("d e")...)
		r.wantOrder("a+b+c@0s d+e@10s a+b+c@10s")
	})
	bubble(t, "the deadline of all its callers makes it a failure", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedBatchPool, breaksAtOnce, oneAttempt)
		_, _ = r.pool.InvokeAll(within(t, 5*sec), jobs("a b c", takes(day)))
		r.wantStats("Active=0 Broken=1")
	})
}

func TestBreakerOfAKey(t *testing.T) {
	bubble(t, "it holds up no other key", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedKeysPool, breaksAtTwo, oneAttempt)
		r.execute(job("a1", alwaysFails), job("b1", alwaysFails), job("c1"), job("a2", alwaysFails), job("a3"))
		r.until(sec)
		r.execute(job("b2", alwaysFails), job("b3"), job("c2"))
		r.wantStats("Broken=2")
		r.wantStarts("a1@0s a2@0s b1@0s c1@0s b2@1s c2@1s a3@10s b3@11s")
		r.wantStats("Broken=0")
		equal(t, "lines about key a", r.logged("key=a"), 2)
	})
	bubble(t, "by default ten failures open it for ten seconds", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedKeysPool, oneAttempt)
		r.execute(many("a", 11, alwaysFails)...)
		r.wantStats("Failed=10 Broken=1")
		r.wantIdleAt(10 * sec)
	})
	for concurrency, starts := range map[int]string{1: "a1@0s a1@10s a2@10s", 2: "a1@0s a2@10s a1@10s"} {
		bubble(t, "a probe keeps the order only of a key that runs one at a time", func(t *testing.T) {
			r := newFlowRig(t, flowpools.NewGuardedKeysPool, breaksAtOnce, pools.WithKeyConcurrency(concurrency))
			r.execute(job("a1", fails(1)), job("a2"))
			r.wantOrder(starts)
		})
	}
	bubble(t, "ResumeKey closes it", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedKeysPool, breaksAtTwo, oneAttempt)
		r.execute(jobs("a1 a2 a3", alwaysFails)...)
		r.until(sec)
		r.pool.ResumeKey("a")
		r.wantStats("Failed=3 Broken=0")
		equal(t, "closings in the log", r.logged("breaker closed"), 1)
	})
	bubble(t, "an idle key is forgotten after its current cooldown", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedKeysPool, breaksAtTwo, oneAttempt)
		r.execute(jobs("a1 a2 a3", alwaysFails)...)
		r.until(30*sec - 1)
		r.wantStats("Broken=1")
		r.until(30 * sec)
		r.wantStats("Broken=0")
		r.execute(job("a4", alwaysFails), job("a5"))
		r.wantIdleAt(30 * sec)
	})
	for gap, broken := range map[time.Duration]string{10*sec - 1: "Broken=1", 10 * sec: "Broken=0"} {
		bubble(t, "so is its count of failures", func(t *testing.T) {
			r := newFlowRig(t, flowpools.NewGuardedKeysPool, breaksAtTwo, oneAttempt)
			r.until(ms) // so that no sweep falls on the end of the cooldown
			r.execute(job("a1", alwaysFails))
			r.until(ms + gap)
			r.execute(job("a2", alwaysFails))
			r.wantStats(broken)
		})
	}
}

func TestBreakerAndStopping(t *testing.T) {
	bubble(t, "a shutdown rides out a short outage", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, breaksAtOnce, retriesOften)
		r.execute(jobs("a b c", failsUntil(2*time.Minute))...)
		r.wantClosedAt(150 * sec)
		r.wantStats("Completed=3 Failed=0")
	})
	bubble(t, "but fails all the tasks of a dead service with the probe's error", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, breaksAtOnce, pools.WithRetry(9, 10*time.Minute, time.Hour))
		backsOff := r.submit(job("a", returns(errPlanned)))
		r.execute(jobs("b c d e f", alwaysFails)...)
		neverRuns := r.submit(job("g"))
		r.wantClosedAt(150 * sec)
		r.wantOrder("a@0s b@10s c@30s d@1m10s e@2m30s")
		r.wantOutcome(backsOff, "", errFlaky)
		r.wantOutcome(neverRuns, "", errFlaky)
		r.wantStats("Accepted=7 Completed=7 Failed=7 Dropped=0")
		equal(t, "calls of hooks.error", len(r.callsOf("error")), 5)
		equal(t, "wake-ups beyond max_wait", wakeUpsIn(100*day), 0)
	})
	bubble(t, "Close counts those as failed", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewJoiningKeysPool, breaksAtOnce, retriesOften)
		r.execute(jobs("a b c d e f g", alwaysFails)...)
		f := r.submit(job("h"))
		r.wantLost(8, 0, errFlaky)
		r.wantOutcome(f, "", errFlaky)
		r.wantLost(7, 0, errFlaky)
	})
	bubble(t, "the breaker of a key fails only that key's tasks", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedKeysPool, breaksAtOnce, retriesOften)
		r.pool.PauseKey("b", time.Hour)
		r.execute(job("a1", alwaysFails), job("a2"), job("b1"))
		r.wantClosedAt(time.Hour)
		r.wantOrder("a1@0s a1@10s a1@30s a1@1m10s a1@2m30s b1@1h0m0s")
		r.wantStats("Completed=3 Failed=2")
	})
	bubble(t, "a shutdown that comes late waits for one more probe", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, breaksAtOnce, retriesOften)
		r.execute(jobs("a b", alwaysFails)...)
		r.until(4 * time.Minute)
		r.wantStats("Queued=2 Failed=0")
		r.wantClosedAt(310 * sec)
	})
	bubble(t, "ShutdownNow returns the tasks, and the probe that it ends shows nothing", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, breaksAtOnce)
		r.execute(job("a", alwaysFails), job("b", takes(time.Hour)), job("c"))
		r.until(11 * sec)
		equal(t, "returned", strings.Join(namesOf(r.pool.ShutdownNow()), " "), "a c")
		equal(t, "openings in the log", r.logged("breaker opened"), 1)
		equal(t, "wake-ups", wakeUpsIn(day), 0)
	})
	bubble(t, "Drain returns the tasks of a dead service", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewGuardedPool, breaksAtOnce, retriesOften)
		r.execute(jobs("a b c", alwaysFails)...)
		left, _ := r.pool.Drain(within(t, 10*time.Minute))
		equal(t, "returned", len(left), 3)
		r.wantStats("Failed=0")
	})
}
