//go:build withpools

package contract

import (
	"errors"
	"math"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

// tryOption gives an option to a constructor and to Configure, and returns their errors.
func tryOption[P flowPool[F], F jobFuture](build func(*flowpools.Script, ...pools.Option) (P, error)) func(*testing.T, pools.Option) []error {
	return func(t *testing.T, option pools.Option) []error {
		_, err := build(&flowpools.Script{}, option)
		return []error{err, newFlowRig(t, build).pool.Configure(option)}
	}
}

func TestRefusedOptions(t *testing.T) {
	var (
		plain, keyed = tryOption(flowpools.NewPlainPool), tryOption(flowpools.NewKeyedPool)
		batch, first = tryOption(flowpools.NewBatchPool), tryOption(flowpools.NewFirstPool)
		noRates      = tryOption(flowpools.NewAbortPool)
		noFlowKey    = tryOption(flowpools.NewCalendarPool)
		noFlow       = tryOption(flowpools.NewOrdinaryPool)
		guarded      = tryOption(flowpools.NewGuardedPool)
		guardedBatch = tryOption(flowpools.NewGuardedBatchPool)
		adaptive     = tryOption(flowpools.NewAdaptivePool)
	)
	type pool = func(*testing.T, pools.Option) []error
	for _, test := range []struct {
		name  string
		good  pools.Option
		bad   []pools.Option
		has   pool
		lacks []pool
	}{
		{"WithRetry", pools.WithRetry(1, 0, 0), []pools.Option{
			pools.WithRetry(0, sec, sec), pools.WithRetry(-1, sec, sec), pools.WithRetry(1, -1, sec), pools.WithRetry(1, 2, 1),
		}, plain, nil},
		{"WithRate", pools.WithRate(pools.Unbounded, sec, 1), []pools.Option{
			pools.WithRate(0, sec, 1), pools.WithRate(-1, sec, 1), pools.WithRate(1, 0, 1), pools.WithRate(1, -sec, 1), pools.WithRate(1, sec, -1),
			pools.WithRate(1, sec, pools.Unbounded),
		}, plain, []pool{noRates}},
		{"WithKeyRate", pools.WithKeyRate(pools.Unbounded, sec, 1), []pools.Option{
			pools.WithKeyRate(0, sec, 1), pools.WithKeyRate(1, 0, 1), pools.WithKeyRate(1, sec, -1), pools.WithKeyRate(1, sec, pools.Unbounded),
		}, keyed, []pool{plain, noRates}},
		{"WithKeyConcurrency", pools.WithKeyConcurrency(pools.Unbounded), []pools.Option{
			pools.WithKeyConcurrency(0), pools.WithKeyConcurrency(-1),
		}, keyed, []pool{plain, first}},
		{"WithKeyCapacity", pools.WithKeyCapacity(pools.Unbounded), []pools.Option{
			pools.WithKeyCapacity(0), pools.WithKeyCapacity(-1),
		}, keyed, []pool{plain, first}},
		{"WithBatch", pools.WithBatch(1, 0), []pools.Option{
			pools.WithBatch(0, 0), pools.WithBatch(1, -1), pools.WithBatch(pools.Unbounded, 0),
		}, batch, []pool{keyed}},
		{"WithWeightLimit", pools.WithWeightLimit(pools.Unbounded), []pools.Option{
			pools.WithWeightLimit(0), pools.WithWeightLimit(-1),
		}, plain, []pool{first}},
		{"WithWeightRate", pools.WithWeightRate(pools.Unbounded, sec, 1), []pools.Option{
			pools.WithWeightRate(0, sec, 1), pools.WithWeightRate(-1, sec, 1), pools.WithWeightRate(1, 0, 1), pools.WithWeightRate(1, sec, -1),
			pools.WithWeightRate(1, sec, pools.Unbounded),
		}, guarded, []pool{plain}},
		{"WithMaxWait", pools.WithMaxWait(1), []pools.Option{
			pools.WithMaxWait(0), pools.WithMaxWait(-1),
		}, guarded, []pool{plain}},
		{"WithBreaker", pools.WithBreaker(1, 1), []pools.Option{
			pools.WithBreaker(0, sec), pools.WithBreaker(-1, sec), pools.WithBreaker(pools.Unbounded, sec), pools.WithBreaker(1, 0),
		}, guarded, []pool{plain, keyed}},
		{"WithLatencyTarget", pools.WithLatencyTarget(0), []pools.Option{
			pools.WithLatencyTarget(-1),
		}, adaptive, []pool{plain}},
	} {
		bubble(t, test.name, func(t *testing.T) {
			must(t, errors.Join(test.has(t, test.good)...))
			var refusals []error
			for _, option := range test.bad {
				refusals = append(refusals, test.has(t, option)...)
			}
			for _, try := range append(test.lacks, noFlowKey, noFlow) {
				refusals = append(refusals, try(t, test.good)...)
			}
			for _, err := range refusals {
				wantText(t, err, test.name)
			}
		})
	}
	bubble(t, "a max_wait that is not above the wait of a batch", func(t *testing.T) {
		must(t, errors.Join(guardedBatch(t, pools.WithMaxWait(sec+1))...))
		for _, option := range []pools.Option{pools.WithMaxWait(sec), pools.WithBatch(3, 1000*time.Hour)} {
			for _, err := range guardedBatch(t, option) {
				wantText(t, err, "must be above the wait of a batch")
			}
		}
	})
	bubble(t, "two sizes", func(t *testing.T) {
		for _, err := range plain(t, pools.WithWorkers(1, 2)) {
			wantText(t, err, "WithWorkers")
		}
	})
}

func TestChangeOfRules(t *testing.T) {
	bubble(t, "it is all or nothing, and concerns one pool", func(t *testing.T) {
		r, other := newFlowRig(t, flowpools.NewPlainPool), newFlowRig(t, flowpools.NewPlainPool)
		wantText(t, r.pool.Configure(pools.WithRetry(1, 0, 0), pools.WithRate(1, sec, 0)), "WithRate")
		other.configure(pools.WithRetry(1, 0, 0))
		r.execute(job("a", alwaysFails))
		r.wantOrder("a@0s a@1s a@3s")
	})
	bubble(t, "a back-off keeps its end, and is followed by a run", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		r.execute(job("a", alwaysFails))
		r.until(2 * sec)
		r.configure(pools.WithRetry(1, 0, 0))
		r.wantOrder("a@0s a@1s a@3s")
		r.wantStats("Failed=1 Dropped=0")
	})
	bubble(t, "the next failure follows the new rule", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		r.execute(job("a", alwaysFails))
		synctest.Wait()
		r.configure(pools.WithRetry(4, 5*sec, 15*sec))
		r.wantOrder("a@0s a@1s a@11s a@26s")
	})
	bubble(t, "more workers start at once, and fewer interrupt nothing", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		r.execute(jobs("a b c d e", takes(sec))...)
		r.configure(workers(3))
		r.configure(workers(1))
		r.wantStarts("a@0s b@0s c@0s d@1s e@2s")
		r.wantStats("Failed=0 Workers=1")
	})
	bubble(t, "a key's concurrency", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, workers(4))
		r.execute(jobs("a1 a2 a3 a4 a5", takes(sec))...)
		r.configure(pools.WithKeyConcurrency(3))
		r.configure(pools.WithKeyConcurrency(1))
		r.wantStarts("a1@0s a2@0s a3@0s a4@1s a5@2s")
	})
	bubble(t, "a higher concurrency frees a key that waits for a retry", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool)
		r.execute(job("a1", fails(1)), job("a2"))
		r.until(ms)
		r.configure(pools.WithKeyConcurrency(2))
		r.wantOrder("a1@0s a2@1ms a1@1s")
	})
	bubble(t, "a batch's size and wait", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool)
		r.execute(jobs("a b")...)
		r.configure(pools.WithBatch(5, time.Minute))
		r.execute(job("c"))
		r.until(10 * sec)
		r.configure(pools.WithBatch(2, 15*sec))
		r.wantOrder("a+b@10s c@15s")
	})
	bubble(t, "a new wait counts from the arrival", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedBatchPool, pools.WithBatch(3, 0))
		r.pool.Pause()
		r.until(time.Hour)
		r.execute(job("a"))
		r.configure(pools.WithBatch(3, sec))
		r.pool.Resume()
		r.wantOrder("a@1h0m1s")
	})
	bubble(t, "the largest batch, and the longest wait", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool, pools.WithBatch(pools.Unbounded-1, math.MaxInt64))
		r.until(sec)
		r.execute(jobs("a b")...)
		r.until(time.Hour)
		for _, err := range r.pool.Map(background, slices.Values(jobs("c d")), 0) {
			must(t, err)
		}
		r.wantOrder("a+b+c+d@1h0m0s")
	})
}

func TestChangeOfALimit(t *testing.T) {
	for name, limit := range map[string]func(int) pools.Option{
		"capacity":     capacity,
		"key capacity": pools.WithKeyCapacity,
		"weight":       func(n int) pools.Option { return pools.WithWeightLimit(int64(n)) },
	} {
		bubble(t, name, func(t *testing.T) {
			r := newFlowRig(t, flowpools.NewKeyedPool, limit(1))
			r.pool.Pause()
			r.execute(job("a1", weighs(1)))
			b := r.block(job("a2", weighs(1)))
			r.configure(limit(2))
			r.wantAnswer(b, 0, nil)
			r.configure(limit(1))
			r.wantFull(job("a3", weighs(1)))
			r.pool.Resume()
			r.wantOrder("a1@0s a2@0s")
		})
	}
}

func TestChangeOfARate(t *testing.T) {
	for name, rate := range map[string]func(int, time.Duration, int) pools.Option{"pool": pools.WithRate, "key": pools.WithKeyRate} {
		bubble(t, name+"/it applies to the tasks that wait", func(t *testing.T) {
			r := newFlowRig(t, flowpools.NewKeyedPool, rate(1, time.Hour, 1))
			r.execute(jobs("a1 a2 a3 a4 a5")...)
			synctest.Wait()
			r.configure(rate(1, sec, 1))
			r.until(2500 * ms)
			r.configure(rate(pools.Unbounded, sec, 1))
			r.wantOrder("a1@0s a2@1s a3@2s a4@2.5s a5@2.5s")
		})
		bubble(t, name+"/a bucket keeps its tokens, up to the new burst", func(t *testing.T) {
			r := newFlowRig(t, flowpools.NewKeyedPool, rate(1, sec, 5))
			r.execute(job("a1"))
			r.pool.Pause()
			r.execute(jobs("a2 a3 a4")...)
			r.configure(rate(1, sec, 2))
			r.configure(rate(1, sec, 9))
			r.pool.Resume()
			r.wantOrder("a1@0s a2@0s a3@0s a4@1s")
		})
	}
}
