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
	for seed := range uint64(60) {
		var got, want []string
		synctest.Test(t, func(t *testing.T) { got = playBatches(newFlowRig(t, flowpools.NewBundledPool), seed) })
		synctest.Test(t, func(t *testing.T) { want = playBatches(newFlowRig(t, flowpools.NewUnbundledPool), seed) })
		for i := range want {
			if got[i] != want[i] {
				t.Fatalf("seed %d, line %d:\n got %s\nwant %s", seed, i, got[i], want[i])
			}
		}
	}
}

// playBatches does random things to a pool, and returns all that could be seen of it.
func playBatches[P flowPool[F], F jobFuture](r *flowRig[P, F], seed uint64) (seen []string) {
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
		switch random.IntN(60) {
		case 0, 1, 2:
			j.Fails = 1 + random.IntN(3)
		case 3:
			j.Do = func(context.Context) error { panic("in a batch") }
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
			r.configure(pools.WithBatch(1+random.IntN(12), sec), capacity(5+random.IntN(40)), pools.WithWeightLimit(20+random.Int64N(60)))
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
