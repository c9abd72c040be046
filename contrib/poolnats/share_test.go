//go:build withpools

package poolnats_test

import (
	"context"
	"math"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/testpool"
	"github.com/poolgen/poolgen/runtime/poolimpl/integration"
	"github.com/poolgen/poolgen/runtime/pools"
)

// These tests are about the pool's side of a shared rate, which needs no server.

func shareOf(ctx context.Context, pool *testpool.RatedPool) integration.RateShare {
	return integration.Of(pool.Group(ctx)).ShareRate()
}

func ratedPool(tb testing.TB, h handler, options ...pools.Option) *testpool.RatedPool {
	pool, err := testpool.NewRatedPool(h, append(options, pools.WithLogger(quiet))...)
	check(tb, err)
	tb.Cleanup(func() { pool.ShutdownNow() })
	return pool
}

func TestPoolKeepsToItsSmallestPart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var runs atomic.Int32
		pool := ratedPool(t, count(&runs), pools.WithRate(60, time.Second, 12), pools.WithQueueCapacity(1000))
		wantRuns := func(when string, within time.Duration, want int32) {
			t.Helper()
			time.Sleep(within)
			synctest.Wait()
			if got := runs.Swap(0); got != want {
				t.Errorf("%s: %d runs, want %d", when, got, want)
			}
		}
		first, second := shareOf(t.Context(), pool), shareOf(t.Context(), pool)
		if first.PoolID() != second.PoolID() || first.PoolID() == shareOf(t.Context(), ratedPool(t, count(&runs))).PoolID() {
			t.Error("the ids do not tell pools apart")
		}
		first.Divide(3, 4)
		second.Divide(2, 2)
		_, err := pool.ExecuteBatch(t.Context(), make([]job, 1000))
		check(t, err)
		wantRuns("the burst", 0, 3)
		wantRuns("a third", time.Second, 20)
		check(t, pool.Configure(pools.WithRate(120, time.Second, 12)))
		wantRuns("a third of a new rate", time.Second, 40)
		first.Release()
		wantRuns("a half", time.Second, 60)
		second.Release()
		wantRuns("the whole", time.Second, 120)

		check(t, pool.Configure(pools.WithRate(math.MaxInt32-1, math.MaxInt64, 1)))
		first.Divide(2, 2)
		wantRuns("a period that cannot be doubled", time.Second, 0)
		check(t, pool.Configure(pools.WithRate(pools.Unbounded, time.Hour, 1)))
		wantRuns("no limit", 0, 1000-243)
		if first.InUse() {
			t.Error("a pool without a limit uses a part of the rate")
		}
	})
}

func TestRateIsInUseUntilTheBucketIsFull(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := ratedPool(t, count(new(atomic.Int32)), pools.WithRate(1, time.Minute, 1))
		share := shareOf(t.Context(), pool)
		share.Divide(2, 2)
		wantInUse := func(after time.Duration, want bool) {
			t.Helper()
			time.Sleep(after)
			if got := share.InUse(); got != want {
				t.Errorf("InUse is %t", got)
			}
		}
		wantInUse(0, false)
		check(t, pool.Call(t.Context(), job{}))
		wantInUse(time.Second, true)
		wantInUse(118*time.Second, true)
		wantInUse(time.Second, false)
		check(t, pool.Call(t.Context(), job{}))
		wantInUse(time.Hour, true)
		wantInUse(0, false)
	})
}
