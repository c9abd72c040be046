//go:build withpools

package contract

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestBundlingChangesNothing(t *testing.T) {
	t.Run("in batches", func(t *testing.T) {
		compareSeeds(t, withBatches, flowpools.NewBundledPool, flowpools.NewUnbundledPool)
	})
	t.Run("for single tasks", func(t *testing.T) {
		compareSeeds(t, withoutBatches, flowpools.NewBundledSinglyPool, flowpools.NewUnbundledSinglyPool)
	})
}

const withBatches, withoutBatches = true, false

// compareSeeds fails unless two pools look alike in many random histories.
func compareSeeds[P flowPool[F], F jobFuture, Q flowPool[G], G jobFuture](t *testing.T, hasBatches bool,
	bundled func(*flowpools.Script, ...pools.Option) (P, error), unbundled func(*flowpools.Script, ...pools.Option) (Q, error),
) {
	for seed := range uint64(60) {
		var got, want []string
		synctest.Test(t, func(t *testing.T) { got = playRandomly(newFlowRig(t, bundled), seed, hasBatches) })
		synctest.Test(t, func(t *testing.T) { want = playRandomly(newFlowRig(t, unbundled), seed, hasBatches) })
		for i := range want {
			if got[i] != want[i] {
				t.Fatalf("seed %d, line %d:\n got %s\nwant %s", seed, i, got[i], want[i])
			}
		}
	}
}

func TestEachOfManyWaitingTasksKeepsItsPlaceAndItsValues(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		r.pool.Pause()
		var got, want []string
		record := does(func(ctx context.Context) error {
			got = append(got, valueOf(ctx))
			return nil
		})
		for i := range 1000 {
			ctx := withValue(fmt.Sprint(i))
			if i%7 == 0 {
				ctx = background
			}
			if i%400 == 399 {
				r.submitUnder(ctx, job("a", record))
			} else {
				must(t, r.pool.Execute(ctx, job("a", record)))
			}
			want = append(want, valueOf(ctx))
		}
		r.wantClosedAt(0)
		if !slices.Equal(got, want) {
			t.Errorf("the tasks saw the values %q, want %q", got, want)
		}
	})
}

// playRandomly does random things to a pool, and returns all that could be seen of it.
func playRandomly[P flowPool[F], F jobFuture](r *flowRig[P, F], seed uint64, hasBatches bool) (seen []string) {
	random := rand.New(rand.NewPCG(seed, 0))
	see := func(values ...any) { seen = append(seen, fmt.Sprintln(values...)) }
	r.onBatch = func(ctx context.Context, batch []Job) ([]string, error) {
		time.Sleep(50*ms + 1) // at which no step falls
		errs := make(pools.BatchErrors, len(batch))
		for i, j := range batch {
			errs[i] = perform(ctx, j, pools.Attempt(ctx))
		}
		if errors.Join(errs...) == nil {
			return namesOf(batch), nil
		}
		return namesOf(batch), errs
	}
	var futures []F
	for step := range 150 {
		j := job(fmt.Sprint(string("aaab"[random.IntN(4)]), step), weighs(random.Int64N(4)))
		if !hasBatches {
			j.Takes = 20*ms + 1
		}
		switch random.IntN(60) {
		case 0, 1, 2:
			j.Fails = 1 + random.IntN(3)
		case 3:
			j.Do = func(context.Context) error { panic("in a run") }
		case 4:
			j.Do = func(context.Context) error { runtime.Goexit(); return nil }
		}
		switch n := random.IntN(100); {
		case n < 75:
			see(r.pool.TryExecute(background, j))
		case n < 83:
			if f, err := r.pool.TrySubmit(background, j); err == nil {
				futures = append(futures, f)
			}
		case n < 87 && len(futures) > 0:
			see(futures[len(futures)-1].Cancel())
		case n < 91:
			r.configure(capacity(5+random.IntN(40)), pools.WithWeightLimit(20+random.Int64N(60)))
			if hasBatches {
				r.configure(pools.WithBatch(1+random.IntN(12), sec))
			}
		case n < 94:
			time.Sleep(time.Duration(random.IntN(1500)) * ms)
		}
		time.Sleep(time.Duration(random.IntN(10)) * ms)
		synctest.Wait()
		see(r.pool.Stats())
	}
	left := r.pool.ShutdownNow()
	slices.SortStableFunc(left, func(a, b Job) int { return strings.Compare(a.Key, b.Key) })
	must(r.T, r.pool.AwaitTermination(background))
	see(namesOf(left), r.pool.Stats(), listStarts(r.recorded()))
	for _, f := range futures {
		result, err := r.outcome(f)
		see(result, err != nil)
	}
	var hooks []string
	for _, call := range r.callsOf("error", "drop", "retry") {
		hooks = append(hooks, call.Hook+" "+call.Job.Name)
	}
	slices.Sort(hooks)
	see(hooks)
	return seen
}
