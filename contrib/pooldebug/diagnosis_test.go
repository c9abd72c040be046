//go:build withpools

package pooldebug_test

import (
	"context"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/contrib/pooldebug/internal/testpool"
	"github.com/poolgen/poolgen/runtime/pools"
)

var (
	quickJob   = job{Takes: 10 * time.Millisecond}
	slowJob    = job{Takes: 500 * time.Millisecond}
	failingJob = job{Takes: 10 * time.Millisecond, Fails: true}
	hungJob    = job{Takes: 1000 * time.Hour}
)

// scenario makes a pool, and keeps it in some condition until ctx ends.
type scenario func(ctx context.Context, t *testing.T) jobPool

func loaded[P jobPool](construct func(...pools.Option) (P, error), perSecond int, j job, opts ...pools.Option) scenario {
	return func(ctx context.Context, t *testing.T) jobPool {
		pool := newPool(t, construct, opts...)
		offer(ctx, pool, perSecond, j)
		return pool
	}
}

// evictingPool lets offer reach the pool's policy, which TryExecute passes over.
type evictingPool struct{ *testpool.EvictingPool }

func (p evictingPool) TryExecute(ctx context.Context, j job) error { return p.Execute(ctx, j) }

func TestTroubleIsDiagnosedUntilItEnds(t *testing.T) {
	for _, c := range []struct {
		name  string
		want  []string
		start scenario
	}{
		{"hung handlers", []string{"stuck"}, func(ctx context.Context, t *testing.T) jobPool {
			pool := newPool(t, testpool.NewPlainPool)
			for range 6 {
				_, err := pool.Submit(ctx, hungJob)
				check(t, err)
			}
			return pool
		}},
		{"a standing backlog", []string{"saturated"}, func(ctx context.Context, t *testing.T) jobPool {
			pool := loaded(testpool.NewPlainPool, 8, slowJob)(ctx, t)
			for range 40 {
				check(t, pool.TryExecute(ctx, slowJob))
			}
			return pool
		}},
		{"too many arrivals", []string{"growing", "saturated"}, loaded(testpool.NewPlainPool, 16, slowJob)},
		{"too many for batches", []string{"growing", "saturated"},
			loaded(testpool.NewBatchPool, 50, job{Takes: time.Second}, pools.WithBatch(10, time.Second))},
		{"rejections", []string{"shedding", "saturated"}, loaded(testpool.NewPlainPool, 16, slowJob, pools.WithQueueCapacity(4))},
		{"evictions", []string{"shedding", "saturated"}, func(ctx context.Context, t *testing.T) jobPool {
			pool := evictingPool{newPool(t, testpool.NewEvictingPool)}
			offer(ctx, pool, 40, slowJob)
			return pool
		}},
		{"errors", []string{"failing"}, loaded(testpool.NewPlainPool, 10, failingJob)},
		{"retries", []string{"failing", "retrying"}, loaded(testpool.NewFlowPool, 10, failingJob)},
		{"a pause", []string{"paused"}, func(ctx context.Context, t *testing.T) jobPool {
			pool := newPool(t, testpool.NewFlowPool)
			pool.Pause()
			context.AfterFunc(ctx, pool.Resume)
			offer(ctx, pool, 10, quickJob)
			return pool
		}},
		{"an outage", []string{"breaker", "growing"}, func(ctx context.Context, t *testing.T) jobPool {
			pool := newPool(t, testpool.NewFlowPool, pools.WithBreaker(2, time.Minute))
			_, err := pool.Submit(ctx, failingJob)
			check(t, err)
			time.Sleep(time.Second)
			offer(ctx, pool, 10, quickJob)
			return pool
		}},
		{"a rate", []string{"growing", "rate"}, loaded(testpool.NewFlowPool, 10, quickJob, pools.WithRate(5, time.Second, 1))},
		{"a rate of batches", []string{"growing", "rate"},
			loaded(testpool.NewBatchPool, 20, quickJob, pools.WithBatch(10, time.Second), pools.WithRate(1, time.Second, 1))},
		{"a queue that never fills", []string{"growing", "core"}, loaded(testpool.NewPlainPool, 8, slowJob, pools.WithWorkers(2, 16))},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, end := context.WithCancel(t.Context())
				defer end()
				pool := c.start(ctx, t)
				page := newPage(t, pool)
				pass(32 * time.Second)
				got := getPool(t, page, pool.Name())
				if !slices.Equal(got.kinds(), c.want) {
					t.Errorf("got %+v, want %v", got.Diagnoses, c.want)
				}

				end()
				offer(t.Context(), pool, 1, quickJob)
				pass(time.Minute)
				if got := getPool(t, page, pool.Name()); len(got.Diagnoses) > 0 {
					t.Errorf("a minute after its end, got %+v", got.Diagnoses)
				}
			})
		})
	}
}

func TestPoolsInGoodHealthAreNeverDiagnosed(t *testing.T) {
	for name, start := range map[string]scenario{
		"idle":         func(_ context.Context, t *testing.T) jobPool { return newPool(t, testpool.NewPlainPool) },
		"nearly full":  loaded(testpool.NewPlainPool, 7, slowJob),
		"under a rate": loaded(testpool.NewFlowPool, 4, quickJob, pools.WithRate(5, time.Second, 1)),
		"bursts": func(ctx context.Context, t *testing.T) jobPool {
			pool := newPool(t, testpool.NewPlainPool)
			for burst := range 5 {
				time.AfterFunc(time.Duration(burst)*30*time.Second, func() {
					if _, err := pool.ExecuteBatch(ctx, slices.Repeat([]job{slowJob}, 80)); err != nil {
						t.Error(err)
					}
				})
			}
			return pool
		},
		"one long task": func(ctx context.Context, t *testing.T) jobPool {
			pool := newPool(t, testpool.NewPlainPool)
			check(t, pool.Execute(ctx, job{Takes: time.Hour}))
			return pool
		},
		"not due": func(ctx context.Context, t *testing.T) jobPool {
			pool := newPool(t, testpool.NewFlowPool)
			for i := range 100 {
				_, err := pool.ScheduleAtFixedRate(ctx, quickJob, time.Duration(i)*time.Minute, time.Hour)
				check(t, err)
			}
			return pool
		},
		"batches that fill slowly": loaded(testpool.NewBatchPool, 2, slowJob),
		"batches that never fill":  loaded(testpool.NewBatchPool, 1, slowJob),
		"batches that take long":   loaded(testpool.NewBatchPool, 2, job{Takes: 45 * time.Second}),
		"batches that fill fast":   loaded(testpool.NewBatchPool, 70, job{Takes: 2 * time.Second}),
		"merging": func(ctx context.Context, t *testing.T) jobPool {
			pool := newPool(t, testpool.NewMergingPool)
			for key := range 8 {
				offer(ctx, pool, 4, job{Key: strconv.Itoa(key), Takes: 3 * time.Second})
			}
			return pool
		},
		"closed under load": func(ctx context.Context, t *testing.T) jobPool {
			pool := loaded(testpool.NewPlainPool, 10, quickJob)(ctx, t)
			check(t, pool.Close())
			return pool
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				page := newPage(t, start(t.Context(), t))
				for second := range 150 {
					if got := getJSON[struct{ Pools []poolJSON }](t, page, "/").Pools[0]; len(got.Diagnoses) > 0 {
						t.Fatalf("after %d s, got %+v", second, got.Diagnoses)
					}
					pass(time.Second)
				}
			})
		})
	}
}
