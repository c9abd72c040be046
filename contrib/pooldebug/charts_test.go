//go:build withpools

package pooldebug_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/contrib/pooldebug/internal/testpool"
	"github.com/poolgen/poolgen/runtime/pools"
)

// checkLatest checks that the last value of a series is between low and high.
func checkLatest(t *testing.T, p poolJSON, chart, name string, low, high float64) {
	t.Helper()
	values := p.series(chart, name)
	if len(values) == 0 || values[len(values)-1] == nil {
		t.Errorf("%s has no %s", chart, name)
	} else if got := *values[len(values)-1]; got < low || got > high {
		t.Errorf("%s of %s is %v, want %v to %v", name, chart, got, low, high)
	}
}

func TestFirstRequestGetsFifteenMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := newPool(t, testpool.NewPlainPool, pools.WithQueueCapacity(3))
		page := newPage(t, pool)
		pass(20 * time.Minute)
		offer(t.Context(), pool, 10, job{Takes: time.Second, Fails: true})
		pass(20 * time.Second)

		got := getPool(t, page, "Plain")
		if len(got.Times) != 900 || len(got.Recent) != 60 {
			t.Fatalf("got %d times and %d recent values, want 900 and 60", len(got.Times), len(got.Recent))
		}
		for i, at := range got.Times {
			if want := time.Now().Add(time.Duration(i-899) * time.Second).UnixMilli(); at != want {
				t.Fatalf("time %d is %d, want %d", i, at, want)
			}
		}
		for _, chart := range got.Charts {
			for _, series := range chart.Series {
				if len(series.Values) != 900 {
					t.Errorf("%s of %s has %d values", series.Name, chart.ID, len(series.Values))
				}
			}
		}
		checkLatest(t, got, "throughput", "completed", 4, 4)
		checkLatest(t, got, "throughput", "failed", 4, 4)
		checkLatest(t, got, "throughput", "rejected", 6, 6)
		checkLatest(t, got, "throughput", "dropped", 0, 0)
		checkLatest(t, got, "queue", "queued", 3, 3)
		checkLatest(t, got, "workers", "busy", 4, 4)
		checkLatest(t, got, "workers", "limit", 4, 4)
	})
}

func TestQuantilesForgetThePast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := newPool(t, testpool.NewPlainPool)
		page := newPage(t, pool)
		ctx, end := context.WithCancel(t.Context())
		offer(ctx, pool, 100, quickJob)
		pass(time.Minute)
		checkLatest(t, getPool(t, page, "Plain"), "running", "p99", 0.005, 0.02)

		end()
		pass(12 * time.Second)
		if values := getPool(t, page, "Plain").series("running", "median"); values[len(values)-1] != nil {
			t.Errorf("an idle pool has a median of %v", *values[len(values)-1])
		}

		offer(t.Context(), pool, 1, slowJob)
		pass(5 * time.Second)
		got := getPool(t, page, "Plain")
		checkLatest(t, got, "running", "median", 0.25, 1)
		checkLatest(t, got, "waiting", "p99", 0, 1e-6)
	})
}

func TestShowsOnlyWhatAPoolHas(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := newPool(t, testpool.NewEvictingPool, pools.WithWorkers(0, pools.Unbounded))
		page := newPage(t, pool, newPool(t, testpool.NewFlowPool))
		pass(time.Second)
		got := getPool(t, page, "Evicting")
		if len(got.Charts) != 3 || got.Tasks != nil {
			t.Errorf("got %d charts and the tasks %v without timings or inspect", len(got.Charts), got.Tasks)
		}
		for _, fact := range got.Facts {
			if fact.Label == "Retried" || fact.Label == "Batches" {
				t.Errorf("got the fact %v", fact)
			}
		}
		if got.Limit != nil || got.series("workers", "limit")[0] != nil || getPool(t, page, "Flow").Capacity != nil {
			t.Error("what is unbounded is not null")
		}
	})
}

func TestBusyCountsWorkersAndNotTheirBatches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := newPool(t, testpool.NewBatchPool, pools.WithBatch(10, time.Minute))
		page := newPage(t, pool)
		for _, batches := range []int{2, 4, 1, 3, 0} {
			for range 10 * batches {
				check(t, pool.Execute(t.Context(), job{Takes: 1500 * time.Millisecond}))
			}
			pass(time.Second)
			if got := getPool(t, page, "Batch").Busy; got != batches {
				t.Errorf("%d workers are busy with %d batches", got, batches)
			}
			pass(time.Second)
		}
	})
}

func TestMergedTasksAreNotChartedAsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := newPool(t, testpool.NewMergingPool)
		page := newPage(t, pool)
		offer(t.Context(), pool, 100, slowJob)
		pass(5 * time.Second)
		checkLatest(t, getPool(t, page, "Merging"), "throughput", "dropped", 0, 0)
	})
}
