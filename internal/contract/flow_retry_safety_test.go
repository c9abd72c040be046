//go:build withpools

package contract

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

var unboundedAttempts = pools.WithRetry(pools.Unbounded, sec, time.Minute)

func TestMarksSteerOnePool(t *testing.T) {
	delayed := pools.RetryAfter(errFlaky, time.Hour)
	for mark, failure := range map[string]error{"Permanent": pools.Permanent(errFlaky), "RetryAfter": delayed} {
		for name, call := range waitingJobCalls[*flowpools.PlainPool]() {
			bubble(t, mark+" through "+name, func(t *testing.T) {
				outer, inner := newFlowRig(t, flowpools.NewPlainPool), newFlowRig(t, flowpools.NewPlainPool, pools.WithRetry(1, 0, 0))
				f := outer.submit(job("a", does(func(ctx context.Context) error {
					return call(ctx, inner.pool, job("b", returns(failure)))
				})))
				outer.wantOrder("a@0s a@1s a@3s")
				outer.wantOutcome(f, "", errFlaky)
			})
		}
	}
	bubble(t, "the error keeps its text and its cause", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		failure := fmt.Errorf("fetch: %w", pools.Permanent(errFlaky))
		_, err := r.pool.Call(background, job("a", returns(failure)))
		wantError(t, err, failure, errFlaky)
		equal(t, "the text", fmt.Sprint(err), failure.Error())
	})
	bubble(t, "a pool without retry passes them on", func(t *testing.T) {
		outer, inner := newFlowRig(t, flowpools.NewPlainPool), newFlowRig(t, flowpools.NewCalendarPool)
		outer.execute(job("a", does(func(ctx context.Context) error {
			_, err := inner.pool.Call(ctx, job("b", returns(delayed)))
			return err
		})))
		outer.wantOrder("a@0s a@1h0m0s a@2h0m0s")
	})
	bubble(t, "a handler may mark the error anew", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		_, err := r.pool.Call(background, job("a", returns(pools.Permanent(errFlaky))))
		r.execute(job("b", failsOnceWith(pools.RetryAfter(err, time.Minute))))
		r.wantOrder("a@0s b@0s b@1m0s")
	})
}

func TestMergedSubmissionGetsAllItsAttempts(t *testing.T) {
	type latestRig = flowRig[*flowpools.LatestPool, *flowpools.LatestFuture]
	ways := map[string]func(*latestRig, Job){
		"Execute": func(r *latestRig, j Job) { r.execute(j) },
		"Submit":  func(r *latestRig, j Job) { r.submit(j) },
	}
	for name, call := range waitingJobCalls[*flowpools.LatestPool]() {
		ways[name] = func(r *latestRig, j Job) { wantError(r.T, call(background, r.pool, j), errFlaky) }
	}
	for name, submit := range ways {
		bubble(t, name, func(t *testing.T) {
			r := newFlowRig(t, flowpools.NewLatestPool)
			r.execute(job("a1", alwaysFails))
			r.until(2 * sec)
			submit(r, job("a2", alwaysFails))
			r.wantOrder("a1@0s a1@1s a2@3s a2@7s a2@15s")
			equal(t, "the last Attempt", r.callsOf("before")[4].Attempt, 5)
		})
	}
	bubble(t, "in a pool without a drop hook", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBareSyncPool)
		r.execute(job("a1", alwaysFails))
		r.until(2 * sec)
		r.execute(job("a2"))
		r.wantOrder("a1@0s a1@1s a1@3s a1@7s a1@15s")
	})
	bubble(t, "the run during which it arrived is none of them", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewLatestPool)
		r.execute(job("a1", takes(sec), alwaysFails), job("a2", alwaysFails))
		r.wantOrder("a1@0s a2@2s a2@4s a2@8s")
	})
}

func TestResumeKeyCoversARunUnderWay(t *testing.T) {
	bubble(t, "of its own key, once", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, workers(2))
		r.execute(jobs("a b", takes(10*sec), fails(2))...)
		r.until(sec)
		r.pool.ResumeKey("a")
		r.wantStarts("a@0s b@0s a@10s b@11s a@22s b@23s")
	})
	bubble(t, "whatever RetryAfter says", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool)
		r.execute(job("a", takes(2*sec), failsOnceWith(pools.RetryAfter(errFlaky, time.Hour))))
		r.until(sec)
		r.pool.ResumeKey("a")
		r.wantOrder("a@0s a@2s")
		equal(t, "the delay that the hook gets", fmt.Sprint(r.delays()), "[0s]")
	})
	bubble(t, "until its retry hook returns", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool)
		r.on("retry", "a", func() { r.pool.ResumeKey("a") })
		r.execute(job("a", fails(1)))
		r.wantOrder("a@0s a@0s")
	})
}

// wantFailureBesideDeadline checks each waiting call of a pool, whose ctx ends at some point of its task's retries.
func wantFailureBesideDeadline[P interface {
	flowPool[F]
	caller
}, F jobFuture](t *testing.T, build func(*flowpools.Script, ...pools.Option) (P, error), opts ...pools.Option) {
	// failsThen fails a run at once, and gives the next to then.
	failsThen := func(then func(context.Context) error) trait {
		runs := 0
		return does(func(ctx context.Context) error {
			runs++
			if runs == 1 {
				return errFlaky
			}
			return then(ctx)
		})
	}
	awaitEnd := func(ctx context.Context) error {
		<-ctx.Done()
		return ctx.Err()
	}
	for when, test := range map[string]struct {
		attempts int
		backoff  time.Duration
	}{
		"in a back-off":   {3, time.Hour},
		"in a run":        {3, sec},
		"in the last run": {2, sec},
	} {
		start := func(t *testing.T) *flowRig[P, F] {
			return newFlowRig(t, build, append(opts, pools.WithRetry(test.attempts, test.backoff, test.backoff))...)
		}
		check := func(r *flowRig[P, F], err error) {
			wantError(r.T, err, context.DeadlineExceeded, errFlaky)
			equal(r.T, "the call's return", r.now(), time.Minute)
			equal(r.T, "deadlines in the text", strings.Count(fmt.Sprint(err), "deadline"), 1)
		}
		for name, call := range waitingJobCalls[P]() {
			bubble(t, name+" "+when, func(t *testing.T) {
				r := start(t)
				check(r, call(within(t, time.Minute), r.pool, job("a", failsThen(awaitEnd))))
			})
		}
		bubble(t, "Get "+when, func(t *testing.T) {
			r := start(t)
			_, err := r.submitUnder(within(t, time.Minute), job("a", failsThen(awaitEnd))).Get(background)
			check(r, err)
		})
	}
}

func TestContextThatEndsRetriesKeepsTheFailure(t *testing.T) {
	t.Run("one by one", func(t *testing.T) { wantFailureBesideDeadline(t, flowpools.NewPlainPool) })
	t.Run("in batches", func(t *testing.T) { wantFailureBesideDeadline(t, flowpools.NewBareBatchPool, pools.WithBatch(1, 0)) })
	for name, call := range waitingJobCalls[*flowpools.FirstPool]() {
		bubble(t, name+" that leaves a merged task", func(t *testing.T) {
			r := newFlowRig(t, flowpools.NewFirstPool, pools.WithRetry(3, time.Hour, time.Hour))
			r.execute(job("a1", fails(1)))
			synctest.Wait()
			wantError(t, call(within(t, sec), r.pool, job("a2")), context.DeadlineExceeded, errFlaky)
			r.wantOrder("a1@0s a1@1h0m0s")
		})
	}
	bubble(t, "a run that fails in its own way has the latest", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBareBatchPool, pools.WithBatch(1, 0))
		_, err := r.pool.Call(within(t, time.Minute), job("a", fails(1), does(func(ctx context.Context) error {
			if pools.Attempt(ctx) == 1 {
				return nil
			}
			<-ctx.Done()
			return io.EOF
		})))
		wantError(t, err, context.DeadlineExceeded, io.EOF)
		equal(t, "deadlines in the text", strings.Count(fmt.Sprint(err), "deadline"), 1)
	})
}

func TestShutdownEndsUnboundedBackoffs(t *testing.T) {
	hourly := pools.WithRetry(pools.Unbounded, time.Hour, time.Hour)
	bubble(t, "with a last run, which may succeed", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, hourly)
		mends, broken := r.submit(job("a", fails(1))), r.submit(job("b1", alwaysFails))
		r.execute(job("b2", alwaysFails))
		r.until(sec)
		r.wantClosedAt(sec)
		r.wantOrder("a@0s b1@0s a@1s b1@1s b2@1s")
		r.wantOutcome(mends, "a")
		r.wantOutcome(broken, "", errFlaky)
	})
	bubble(t, "as rates and pauses allow", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, hourly, pools.WithRate(1, 10*sec, 1))
		r.execute(jobs("a b", alwaysFails)...)
		r.until(11 * sec)
		r.pool.PauseKey("a", 49*sec)
		r.wantClosedAt(time.Minute)
		r.wantOrder("a@0s b@10s b@20s a@1m0s")
	})
	bubble(t, "with the failure, if RetryAfter set the delay", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, hourly)
		told := returns(pools.RetryAfter(errFlaky, time.Minute))
		f := r.submit(job("a1", told))
		r.execute(job("a2"), job("b", told))
		r.until(sec)
		r.wantClosedAt(sec)
		r.wantOrder("a1@0s b@0s a2@1s")
		r.wantOutcome(f, "", errFlaky)
		r.wantHook("error", "b", errFlaky)
		r.wantStats("Completed=3 Failed=2 Dropped=0")
	})
	bubble(t, "also if it comes during the retry hook", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, hourly, workers(2))
		r.onHook = func(_ context.Context, call flowpools.Call) {
			if call.Hook == "retry" {
				time.Sleep(2 * sec)
			}
		}
		r.execute(job("a", alwaysFails), job("b", returns(pools.RetryAfter(errFlaky, time.Minute))))
		r.until(sec)
		r.wantClosedAt(2 * sec)
		r.wantStarts("a@0s b@0s a@2s")
		r.wantStats("Failed=2")
	})
	for name, call := range waitingJobCalls[*flowpools.PlainPool]() {
		bubble(t, name+" gets the failure", func(t *testing.T) {
			r := newFlowRig(t, flowpools.NewPlainPool, hourly)
			time.AfterFunc(sec, func() { r.wantLost(0, 0) })
			wantError(t, call(background, r.pool, job("a", returns(pools.RetryAfter(errFlaky, day)))), errFlaky)
			equal(t, "the call's return", r.now(), sec)
			synctest.Wait()
		})
	}
	bubble(t, "a periodic task that goes on keeps its RetryAfter", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewLastingPool, hourly)
		f := every(r, job("a", failsOnceWith(pools.RetryAfter(errFlaky, time.Minute))), day)
		r.until(sec)
		time.AfterFunc(time.Hour-sec, func() { f.Cancel() })
		r.wantClosedAt(time.Hour)
		r.wantOrder("a@0s a@1m0s")
	})
}
