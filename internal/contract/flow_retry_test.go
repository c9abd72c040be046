//go:build withpools

package contract

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestWhatIsRetried(t *testing.T) {
	bubble(t, "an error, up to attempts runs", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		f := r.submit(job("a", alwaysFails))
		r.wantOrder("a@0s a@1s a@3s")
		r.wantOutcome(f, "", errFlaky)
		r.wantStats("Accepted=1 Completed=1 Failed=1 Retried=2")
		r.wantHook("error", "")
	})
	bubble(t, "until it succeeds", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		f := r.submit(job("a", fails(1)))
		r.wantStats("Active=0 Queued=1 BackingOff=1 Retried=1 Completed=0 Failed=0")
		r.wantPending(f)
		r.wantOrder("a@0s a@1s")
		r.wantOutcome(f, "a")
		r.wantStats("Accepted=1 Completed=1 Failed=0 Retried=1 BackingOff=0")
	})
	bubble(t, "not a Permanent one, wherever the mark is", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		permanent := pools.Permanent(errFlaky)
		for _, err := range []error{
			permanent, fmt.Errorf("wrapped: %w", permanent), errors.Join(context.Canceled, permanent),
			pools.RetryAfter(permanent, sec), pools.Permanent(pools.RetryAfter(errFlaky, sec)),
		} {
			r.wantOutcome(r.submit(job("a", returns(err))), "", errFlaky)
		}
		r.wantStats("Retried=0 Failed=5")
	})
	bubble(t, "not a task that was cancelled as it ran", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		f := r.submit(job("a", takes(sec)))
		synctest.Wait()
		equal(t, "Cancel", f.Cancel(), false)
		r.wantOutcome(f, "", context.Canceled)
		r.wantStats("Retried=0 Failed=1 Dropped=0")
	})
	bubble(t, "not one whose ctx has ended", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		ctx, cancel := context.WithCancel(background)
		defer cancel()
		r.wantOutcome(r.submitUnder(ctx, job("a", calls(cancel), alwaysFails)), "", errFlaky)
		r.wantHook("retry", "")
	})
	bubble(t, "not once the pool has stopped", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		r.execute(job("a", takes(sec)))
		r.pool.ShutdownNow()
		r.wantStats("State=Terminated Retried=0 Failed=1")
		r.wantHook("error", "a", context.Canceled)
		r.wantHook("retry", "")
	})
	bubble(t, "a context's error that is not the task's own", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		r.submit(job("a", failsOnceWith(context.Canceled)))
		r.wantOrder("a@0s a@1s")
	})
	bubble(t, "a panic that the handler only passes on as its error", func(t *testing.T) {
		r, inner := newFlowRig(t, flowpools.NewPlainPool), newFlowRig(t, flowpools.NewOrdinaryPool)
		r.execute(job("a", does(func(ctx context.Context) error {
			_, err := inner.pool.Call(ctx, job("b", calls(func() { panic("boom") })))
			return err
		})))
		r.wantOrder("a@0s a@1s a@3s")
	})
	bubble(t, "a timeout, which is for each run", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewRankedPool, pools.WithRetry(3, 0, 0))
		f := r.submit(job("a", takes(time.Hour)))
		r.wantOrder("a@0s a@10s a@20s")
		r.wantOutcome(f, "", context.DeadlineExceeded)
	})
	bubble(t, "after Shutdown, if attempts are bounded", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		r.execute(job("a", alwaysFails))
		r.wantClosedAt(3 * sec)
	})
	bubble(t, "not after Shutdown, if they are unbounded", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, pools.WithRetry(pools.Unbounded, sec, sec))
		f := r.submit(job("a", alwaysFails))
		r.until(2500 * ms)
		r.wantClosedAt(2500 * ms)
		r.wantOutcome(f, "", errFlaky)
		r.wantStats("Failed=1 Retried=3 Dropped=0")
	})
}

func TestBackoff(t *testing.T) {
	bubble(t, "it doubles up to the longest, and counts from the failure", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, pools.WithRetry(5, sec, 5*sec))
		r.execute(job("a", takes(10*sec), alwaysFails))
		r.wantOrder("a@0s a@11s a@23s a@37s a@52s")
		equal(t, "delays", fmt.Sprint(r.delays()), "[1s 2s 4s 5s]")
	})
	bubble(t, "slow hooks do not lengthen it", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		r.onHook = func(_ context.Context, call flowpools.Call) {
			if call.Hook == "after" || call.Hook == "retry" {
				time.Sleep(300 * ms)
			}
		}
		r.execute(job("a", fails(1)))
		r.wantOrder("a@0s a@1s")
	})
	bubble(t, "the defaults take up to a fifth off 100ms", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewRankedPool)
		r.execute(many("a", 200, fails(1))...)
		r.until(day)
		retries := r.recorded()[200:]
		first, last := retries[0].at, retries[199].at
		if first < 80*ms || first > 85*ms || last < 95*ms || last > 100*ms {
			t.Errorf("the back-offs are from %v to %v", first, last)
		}
	})
	bubble(t, "RetryAfter sets it exactly, without jitter or limit", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewRankedPool)
		r.execute(job("a", failsOnceWith(fmt.Errorf("wrapped: %w", pools.RetryAfter(errFlaky, time.Hour)))))
		r.execute(job("b", failsOnceWith(pools.RetryAfter(errFlaky, -sec))))
		r.wantOrder("a@0s b@0s b@0s a@1h0m0s")
	})
	bubble(t, "RetryAfter adds no attempt", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		r.execute(job("a", returns(pools.RetryAfter(errFlaky, 5*sec))))
		r.wantOrder("a@0s a@5s a@10s")
	})
	bubble(t, "nothing overflows", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, pools.WithRetry(3, math.MaxInt64, math.MaxInt64))
		r.until(sec)
		r.execute(job("a", alwaysFails), job("b", returns(pools.RetryAfter(errFlaky, math.MaxInt64))))
		r.wantOrder("a@1s b@1s")
		r.wantStats("BackingOff=2")
	})
}

func TestPlaceOfARetry(t *testing.T) {
	bubble(t, "ahead of the tasks that have not run", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		r.execute(job("a", fails(1)))
		r.execute(jobs("b c d", takes(2*sec))...)
		r.wantOrder("a@0s b@0s a@2s c@2s d@4s")
	})
	bubble(t, "ahead of those of its priority only", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewRankedPool)
		r.execute(job("a", ranks(2), fails(1)), job("x", takes(sec)))
		synctest.Wait()
		r.execute(job("b", ranks(2)), job("c", ranks(3)), job("d", ranks(1)))
		r.wantOrder("a@0s x@0s d@1s a@1s b@1s c@1s")
	})
	bubble(t, "it takes its key's turn", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, pools.WithRetry(3, 0, 0))
		r.pool.Pause()
		r.execute(job("a1", fails(2)))
		r.execute(jobs("a2 b1 b2 b3")...)
		r.pool.Resume()
		r.wantOrder("a1@0s b1@0s a1@0s b2@0s a1@0s b3@0s a2@0s")
	})
	bubble(t, "at concurrency 1 its key waits for it", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, workers(2))
		r.execute(job("a1", fails(2)), job("a2"))
		r.wantOrder("a1@0s a1@1s a1@3s a2@3s")
	})
	bubble(t, "its key goes on when it is cancelled", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool)
		f := r.submit(job("a1", fails(1)))
		r.execute(job("a2"))
		r.until(500 * ms)
		f.Cancel()
		r.wantOrder("a1@0s a2@500ms")
	})
	bubble(t, "above 1 the key's other tasks go on", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, pools.WithKeyConcurrency(2))
		r.execute(job("a1", fails(1)), job("a2", takes(2*sec)), job("a3"))
		r.wantOrder("a1@0s a2@0s a1@2s a3@2s")
	})
}

func TestReportsOfRetries(t *testing.T) {
	bubble(t, "the hooks see every run, with its attempt and the submitter's values", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		r.onHook = func(ctx context.Context, call flowpools.Call) {
			if call.Job.Name != "" {
				equal(t, "the value in hooks."+call.Hook, valueOf(ctx), "mine")
			}
		}
		must(t, r.pool.Execute(withValue("mine"), job("a", alwaysFails)))
		r.wantIdleAt(3 * sec)
		var got []string
		for _, call := range r.callsOf("before", "after", "retry", "error") {
			got = append(got, fmt.Sprint(call.Hook, call.Attempt))
		}
		equal(t, "hooks", strings.Join(got, " "), "before1 after1 retry1 before2 after2 retry2 before3 after3 error3")
		r.wantHook("retry", "a a", errFlaky)
		equal(t, "log lines", r.logged("\n"), 0)
	})
	bubble(t, "without the hook, each is one warning", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewRankedPool)
		r.execute(job("a", alwaysFails))
		r.until(day)
		equal(t, "warnings", r.logged("level=WARN"), 4)
		equal(t, "errors", r.logged("level=ERROR"), 1)
		equal(t, "lines with the pool's name", r.logged("Ranked"), 5)
		equal(t, "lines with the failure", r.logged("flaky"), 5)
	})
	bubble(t, "only the last failure reaches a future or a bulk call", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		numbered := does(func(ctx context.Context) error { return fmt.Errorf("run %d", pools.Attempt(ctx)) })
		_, err := r.pool.Call(background, job("a", numbered))
		equal(t, "the error", fmt.Sprint(err), "run 3")
		group := r.pool.Group(background)
		group.Go(job("b", fails(2)))
		group.Go(job("c", takes(sec), fails(1)))
		must(t, group.Wait())
	})
	bubble(t, "each run has a ctx of its own, which ends with it", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		var kept []context.Context
		r.submit(job("a", fails(2), does(func(ctx context.Context) error {
			for _, earlier := range kept {
				wantError(t, earlier.Err(), context.Canceled)
			}
			kept = append(kept, ctx)
			return ctx.Err()
		})))
		r.wantIdleAt(3 * sec)
		r.wantStats("Failed=0")
		for i, ctx := range kept {
			equal(t, "Attempt", pools.Attempt(ctx), i+1)
		}
	})
	bubble(t, "the task is Active until the hook returns", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		r.on("retry", "a", func() { time.Sleep(5 * sec) })
		r.execute(job("a", fails(1)), job("b"))
		r.until(4 * sec)
		r.wantStats("Active=1 Queued=1 BackingOff=0")
		r.wantOrder("a@0s a@5s b@5s")
	})
	bubble(t, "a stop during the hook makes that failure the last", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		r.on("retry", "a", func() { equal(t, "handed back", len(r.pool.ShutdownNow()), 0) })
		r.execute(job("a", alwaysFails))
		r.wantStats("State=Terminated Completed=1 Failed=1 Retried=0 Dropped=0")
		r.wantHook("error", "a", errFlaky)
	})
	bubble(t, "Cancel during the hook does so too", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		r.on("retry", "a", func() { time.Sleep(sec) })
		f := r.submit(job("a", alwaysFails))
		synctest.Wait()
		equal(t, "Cancel", f.Cancel(), false)
		r.wantOrder("a@0s")
		r.wantOutcome(f, "", errFlaky)
	})
	bubble(t, "timings count a task once", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewRankedPool)
		r.execute(job("a", fails(2)))
		r.until(day)
		equal(t, "timed runs", r.pool.Stats().Timings.Run.Count, 1)
	})
}

func TestTaskThatLeavesBetweenRuns(t *testing.T) {
	bubble(t, "by Cancel", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		f := r.submit(job("a", alwaysFails))
		synctest.Wait()
		equal(t, "Cancel", f.Cancel(), true)
		r.wantOutcome(f, "", context.Canceled, errFlaky)
		r.wantHook("drop", "a", context.Canceled, errFlaky)
		r.wantStats("Dropped=1 Completed=0 Failed=0 BackingOff=0")
		r.wantOrder("a@0s")
	})
	bubble(t, "by its ctx", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		ctx, cancel := context.WithTimeout(background, 2*sec)
		defer cancel()
		_, err := r.pool.Call(ctx, job("a", alwaysFails))
		wantError(t, err, context.DeadlineExceeded, errFlaky)
		equal(t, "the return of Call", r.now(), 2*sec)
		r.wantStats("Dropped=1 Completed=0")
	})
	bubble(t, "by ShutdownNow", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		f := r.submit(job("a", alwaysFails))
		synctest.Wait()
		equal(t, "handed back", len(r.pool.ShutdownNow()), 1)
		r.wantOutcome(f, "", pools.ErrShutdown, errFlaky)
		r.wantStats("Dropped=1 Completed=0")
	})
}

func TestWorkerState(t *testing.T) {
	bubble(t, "a retry uses the worker's state, which is stopped once", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewRankedPool)
		var conns []*flowpools.Conn
		r.script.Start = func() (*flowpools.Conn, error) {
			conns = append(conns, &flowpools.Conn{})
			return conns[len(conns)-1], nil
		}
		r.execute(job("a", fails(2)))
		r.until(sec)
		r.wantClosedAt(sec)
		equal(t, "states", len(conns), 1)
		equal(t, "uses", conns[0].Uses, 3)
		equal(t, "stops", len(r.callsOf("stop")), 1)
	})
	bubble(t, "a task for which no worker can start is tried again", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewRankedPool)
		healthy := time.Now().Add(150 * ms)
		r.script.Start = func() (*flowpools.Conn, error) {
			if time.Now().Before(healthy) {
				return nil, errFlaky
			}
			return &flowpools.Conn{}, nil
		}
		f := r.submit(job("a"))
		r.until(day)
		r.wantOutcome(f, "a")
	})
}
