//go:build withpools

package poolnats_test

import (
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/poolgen/poolgen/contrib/poolnats"
	"github.com/poolgen/poolgen/contrib/poolnats/internal/testpool"
	"github.com/poolgen/poolgen/internal/testmod"
	"github.com/poolgen/poolgen/runtime/pools"
)

// These tests are about the keys by which a pool sizes and protects itself.

// makePool calls a generated constructor, and stops the pool when the test ends.
func makePool[P interface{ ShutdownNow() []job }](tb testing.TB, newPool func(handler, ...pools.Option) (P, error), h handler, options ...pools.Option) P {
	pool, err := newPool(h, append(options, pools.WithLogger(quiet))...)
	check(tb, err)
	tb.Cleanup(func() { pool.ShutdownNow() })
	return pool
}

// publishWithOwnKeys is publish, but no two jobs have the same key.
func (r *rig) publishWithOwnKeys(n int) {
	for id := range n {
		check(r, r.queue.Publish(r.Context(), job{ID: id, Key: strconv.Itoa(id)}))
	}
}

// deliveries returns how many messages the server has sent to workers, in all.
func (r *rig) deliveries() (n int) {
	consumers := r.stream(tasksStream).ListConsumers(r.Context())
	for info := range consumers.Info() {
		n += int(info.Delivered.Consumer)
	}
	check(r, consumers.Err())
	return n
}

// recordFirstAttempts is record, but fails the test for a task that has spent an attempt.
func recordFirstAttempts(t *testing.T, ran chan<- int) handler {
	return func(ctx context.Context, j job) error {
		if attempt := pools.Attempt(ctx); attempt != 1 {
			t.Errorf("job %d is on attempt %d", j.ID, attempt)
		}
		ran <- j.ID
		return nil
	}
}

// expiringPool returns a paused pool, in which every task expires.
func expiringPool(t *testing.T, h handler) *testpool.SheddingPool {
	pool := makePool(t, testpool.NewSheddingPool, h)
	pool.Pause()
	return pool
}

func awaitExpiries(t *testing.T, pool poolnats.Pool[job], n uint64) {
	t.Helper()
	eventually(t, "tasks expire", func() bool { return pool.Stats().Expired >= n })
}

func TestExpiredTaskRunsLaterAtNoCost(t *testing.T) {
	const tasks = 5
	onePartitionOrNone(t, config{Attempts: 1}, func(t *testing.T, r *rig) {
		r.publish(tasks)
		ran := make(chan int, tasks)
		pool := expiringPool(t, recordFirstAttempts(t, ran))
		start := time.Now()
		consume(t, r.queue, pool)
		awaitExpiries(t, pool, 20)
		// A loaded machine only lengthens the pauses, so the bound holds on any.
		if took := time.Since(start); took < 190*time.Millisecond {
			t.Errorf("a task expired 20 times in %v", took)
		}
		pool.Resume()
		wantRuns(t, ran, 0, 1, 2, 3, 4)
		r.awaitStats(poolnats.Stats{})
		if got := r.deliveries(); got != tasks {
			t.Errorf("%d tasks had %d deliveries", tasks, got)
		}
	})
}

func TestExpiriesBecomeRarer(t *testing.T) {
	testmod.SkipUnlessSlow(t, "lets a task expire for some seconds")
	r := newRig(t, config{})
	r.publish(1)
	pool := expiringPool(t, count(new(atomic.Int32)))
	consume(t, r.queue, pool)
	time.Sleep(5 * time.Second)
	if got := pool.Stats().Expired; got > 80 {
		t.Errorf("the task expired %d times", got)
	}
}

func TestStopGivesBackAnExpiredTask(t *testing.T) {
	onePartitionOrNone(t, config{Attempts: 1}, func(t *testing.T, r *rig) {
		r.publish(1)
		ran := make(chan int, 1)
		pool := expiringPool(t, record(ran))
		s := consume(t, r.queue, pool)
		awaitExpiries(t, pool, 2)
		check(t, s.stop())
		r.consume(recordFirstAttempts(t, ran))
		wantRuns(t, ran, 0)
	})
}

func TestHandlersOwnErrExpiredIsAFailure(t *testing.T) {
	r := newRig(t, config{Attempts: 1})
	r.publish(1)
	inner := expiringPool(t, count(new(atomic.Int32)))
	outer := makePool(t, testpool.NewSheddingPool, inner.Call)
	consume(t, r.queue, outer)
	eventually(t, "it is a dead letter", func() bool {
		if runs := outer.Stats().Completed; runs > 1 {
			t.Fatalf("it ran %d times", runs)
		}
		return r.stats() == poolnats.Stats{Dead: 1}
	})
}

func TestOwnerThatReturnsSubmitsNoExpiredTaskAgain(t *testing.T) {
	testmod.SkipUnlessSlow(t, "waits for a partition to move")
	c := withKeys(config{Partitions: 1, AckWait: time.Second}, true)
	r, link := newRig(t, c), &cable{}
	r.publish(2)
	first, ranOnFirst := r.via(link, c), make(chan int, 10)
	pool := expiringPool(t, record(ranOnFirst))
	consume(t, first.queue, pool)
	awaitExpiries(t, pool, 1)
	link.cut.Store(true)
	check(t, first.js.Conn().ForceReconnect())

	ran := make(chan int, 10)
	successor := r.consume(record(ran))
	wantRuns(t, ran, 0, 1)
	check(t, successor.stop())

	pool.Resume()
	link.cut.Store(false)
	check(t, r.queue.Publish(t.Context(), job{ID: 2}))
	wantRuns(t, ranOnFirst, 2)
}

func TestThrottledTaskComesBackAfterItsDelay(t *testing.T) {
	const delay = 200 * time.Millisecond
	onePartitionOrNone(t, config{Attempts: 1, Backoff: time.Hour}, func(t *testing.T, r *rig) {
		r.publish(1)
		starts := make(chan time.Time, 2)
		var runs atomic.Int32
		r.consume(func(context.Context, job) error {
			starts <- time.Now()
			if runs.Add(1) == 1 {
				return pools.Throttled(io.EOF, delay)
			}
			return nil
		})
		first := receive(t, starts)
		if waited := receive(t, starts).Sub(first); waited < delay {
			t.Errorf("it came back after %v", waited)
		}
		r.awaitStats(poolnats.Stats{})
		eventually(t, "its record is gone", func() bool { return r.stored(attemptsStream) == 0 })
	})
}

func TestFirstHundredThrottledRunsSpendNoAttemptOnAnyWorker(t *testing.T) {
	onePartitionOrNone(t, config{Attempts: 2}, func(t *testing.T, r *rig) {
		r.publish(1)
		var attempts []int
		firstCtx, stopFirst := context.WithCancel(t.Context())
		defer stopFirst()
		throttle := func(ctx context.Context, _ job) error {
			attempts = append(attempts, pools.Attempt(ctx))
			if len(attempts) == 50 {
				stopFirst()
			}
			return pools.Throttled(io.EOF, time.Millisecond)
		}
		check(t, r.queue.Consume(firstCtx, r.pool(throttle)))
		// A flow pool obeys the mark itself, and the queue must hear it all the same.
		second := consume(t, r.queue, makePool(t, testpool.NewBreakingPool, throttle))
		r.awaitStats(poolnats.Stats{Dead: 1})
		check(t, second.stop())
		if want := append(slices.Repeat([]int{1}, 101), 2); !slices.Equal(attempts, want) {
			t.Errorf("the %d runs had the attempts %v", len(attempts), attempts)
		}
	})
}

func TestThrottledWithoutADelayIsAFailure(t *testing.T) {
	r := newRig(t, config{Attempts: 2, Backoff: time.Millisecond})
	r.publish(1)
	var runs atomic.Int32
	r.consume(func(context.Context, job) error {
		runs.Add(1)
		return pools.Throttled(io.EOF, 0)
	})
	r.awaitStats(poolnats.Stats{Dead: 1})
	if runs.Load() != 2 {
		t.Errorf("it ran %d times", runs.Load())
	}
}

func TestThrottledRunsSpendAttemptsWhereTheServerKeepsNoRecords(t *testing.T) {
	url := configuredServer(t, `no_auth_user: u
		accounts: {A: {users: [{user: u, password: p}], jetstream: {max_streams: 2}}}`)
	r := dialRig(t, url, config{Attempts: 3})
	r.publish(1)
	var runs atomic.Int32
	r.consume(func(context.Context, job) error {
		runs.Add(1)
		return pools.Throttled(io.EOF, time.Millisecond)
	})
	r.awaitStats(poolnats.Stats{Dead: 1})
	if runs.Load() != 3 {
		t.Errorf("it ran %d times", runs.Load())
	}
}

func TestThrottledRunsIsolateNoTask(t *testing.T) {
	r, g := newRig(t, config{Attempts: 1}), newGate()
	r.publish(2)
	var runs atomic.Int32
	r.consume(func(ctx context.Context, j job) error {
		if j.ID == 1 && runs.Add(1) <= 10 {
			return pools.Throttled(io.EOF, time.Millisecond)
		}
		return g.handle(ctx, j)
	})
	g.awaitStarts(t, 2) // An isolated task would wait for the other to end.
}

// openBreaker runs a job that fails, which is enough to open a breaker of these pools.
func openBreaker(t *testing.T, pool poolnats.Pool[job], key string) {
	group := pool.Group(t.Context())
	group.Go(job{ID: -1, Key: key})
	wantError(t, group.Wait(), io.EOF.Error())
}

// failNegative is a handler that fails for the job of openBreaker, and calls h for any other.
func failNegative(h handler) handler {
	return func(ctx context.Context, j job) error {
		if j.ID < 0 {
			return io.EOF
		}
		return h(ctx, j)
	}
}

func TestTasksWaitBehindABreakerUntilItCloses(t *testing.T) {
	testmod.SkipUnlessSlow(t, "keeps a breaker open for several ack waits")
	const tasks, ackWait = 4, 2 * time.Second
	onePartitionOrNone(t, config{Attempts: 1, AckWait: ackWait}, func(t *testing.T, r *rig) {
		r.publishWithOwnKeys(tasks)
		ran := make(chan int, 2*tasks)
		pool := makePool(t, testpool.NewBreakingPool, failNegative(recordFirstAttempts(t, ran)), pools.WithBreaker(1, 3*ackWait))
		openBreaker(t, pool, "")
		consume(t, r.queue, pool)
		r.awaitStats(poolnats.Stats{})
		if len(ran) != tasks || r.deliveries() != tasks {
			t.Errorf("%d tasks had %d runs and %d deliveries", tasks, len(ran), r.deliveries())
		}
	})
}

func TestStopGivesBackTheTasksBehindABreaker(t *testing.T) {
	const tasks = 4
	onePartitionOrNone(t, config{Attempts: 1}, func(t *testing.T, r *rig) {
		g := newGate()
		pool := makePool(t, testpool.NewBreakingPool, failNegative(g.handle))
		s := consume(t, r.queue, pool)
		check(t, r.queue.Publish(t.Context(), job{ID: tasks, Key: "running"}))
		g.awaitStarts(t, 1)
		openBreaker(t, pool, "")
		r.publishWithOwnKeys(tasks)
		eventually(t, "tasks wait in the pool", func() bool { return pool.Stats().Queued == 3 })

		s.cancel()
		time.Sleep(300 * time.Millisecond) // in which the running task must not be cut off
		g.open()
		check(t, s.wait())
		if pool.Stats().Failed != 1 {
			t.Error("the stop has cut off the running task")
		}

		ran := make(chan int, 2*tasks)
		r.consume(recordFirstAttempts(t, ran))
		r.awaitStats(poolnats.Stats{})
		if len(ran) != tasks {
			t.Errorf("%d tasks ran on the next worker, want %d", len(ran), tasks)
		}
	})
}

func TestStopDoesNotWaitOutAThrottledPause(t *testing.T) {
	r := newRig(t, config{Attempts: 1})
	pool := makePool(t, testpool.NewBreakingPool, func(context.Context, job) error { return pools.Throttled(io.EOF, time.Hour) })
	s := consume(t, r.queue, pool)
	r.publish(10)
	eventually(t, "tasks wait in the pool", func() bool { stats := pool.Stats(); return stats.Completed > 0 && stats.Queued == 4 })
	check(t, s.stop())
	if got := r.stored(tasksStream); got != 10 {
		t.Errorf("%d tasks are queued", got)
	}
}

func TestKeysBehindTheirBreakersHoldUpNoOther(t *testing.T) {
	const brokenKeys = 2 // as many as the pool has workers
	r := newRig(t, withKeys(config{Partitions: 1}, true))
	ran := make(chan int, 10)
	pool := makePool(t, testpool.NewKeyBreakingPool, failNegative(record(ran)))
	for key := range brokenKeys {
		openBreaker(t, pool, strconv.Itoa(key))
	}
	r.publishWithOwnKeys(brokenKeys + 1)
	s := consume(t, r.queue, pool)
	wantRuns(t, ran, brokenKeys)
	pool.ResumeKey("0")
	wantRuns(t, ran, 0)
	check(t, s.stop())
}

func TestMergedTasksAreAllAcknowledged(t *testing.T) {
	const tasks = 10
	onePartitionOrNone(t, config{InFlight: tasks}, func(t *testing.T, r *rig) {
		g := newGate()
		pool := makePool(t, testpool.NewMergingPool, g.handle, pools.WithWorkers(1, 1))
		r.publishWithOwnKeys(tasks)
		consume(t, r.queue, pool)
		// Half of them join the task that runs, and half the one that waits.
		eventually(t, "all have merged", func() bool { return pool.Stats().Coalesced == tasks-2 })
		if got := r.stored(tasksStream); got != tasks {
			t.Errorf("only %d tasks are queued before any run has ended", got)
		}
		g.open()
		r.awaitStats(poolnats.Stats{})
		if len(g.started) != 2 {
			t.Errorf("there were %d runs", len(g.started))
		}
	})
}

func TestMergedTasksEachSpendAnAttempt(t *testing.T) {
	const tasks = 6
	r, g := newRig(t, config{InFlight: tasks, Attempts: 1}), newGate()
	pool := makePool(t, testpool.NewMergingPool, func(ctx context.Context, j job) error { return errors.Join(g.handle(ctx, j), io.EOF) })
	r.publish(tasks)
	consume(t, r.queue, pool)
	eventually(t, "all have merged", func() bool { return pool.Stats().Coalesced == tasks-2 })
	g.open()
	r.awaitStats(poolnats.Stats{Dead: tasks})
}

func TestAdaptivePoolTakesTwiceItsLimit(t *testing.T) {
	r, g := newRig(t, config{}), newGate()
	r.publish(50)
	pool := makePool(t, testpool.NewAdaptivePool, g.handle)
	consume(t, r.queue, pool)
	limit := pool.Stats().Limit
	eventually(t, "as many wait as run", func() bool { return pool.Stats().Queued >= limit })
	time.Sleep(200 * time.Millisecond)
	if got := r.lent(); got != 2*limit {
		t.Errorf("a pool with the limit %d has %d tasks", limit, got)
	}
}

// The pool could not find out that a lower limit does as well if no task waited.
func TestAdaptivePoolAtItsMaxHasTasksWaiting(t *testing.T) {
	r, g := newRig(t, config{}), newGate()
	r.publish(10)
	pool := makePool(t, testpool.NewAdaptivePool, g.handle, pools.WithWorkers(0, 4))
	consume(t, r.queue, pool)
	eventually(t, "as many wait as run", func() bool { return pool.Stats().Queued == 4 })
}

func TestAdaptiveLimitRisesBehindAQueue(t *testing.T) {
	testmod.SkipUnlessSlow(t, "waits for a limit to double twice")
	onePartitionOrNone(t, config{}, func(t *testing.T, r *rig) {
		const backlog = 300
		pool := makePool(t, testpool.NewAdaptivePool, func(context.Context, job) error {
			time.Sleep(500 * time.Millisecond)
			return nil
		})
		start := pool.Stats().Limit
		r.publishWithOwnKeys(backlog)
		consume(t, r.queue, pool)
		published := backlog
		eventually(t, "four times as many run", func() bool {
			stats := pool.Stats()
			for ; published < int(stats.Completed)+backlog; published++ {
				check(t, r.queue.Publish(t.Context(), job{ID: published, Key: strconv.Itoa(published)}))
			}
			return stats.Active >= 4*start
		})
	})
}

// A loaded machine only slows tasks down, so the bound holds on any.
func TestWorkersKeepOneBudgetOfWeight(t *testing.T) {
	const rate, burst, workers, tasks = 500, 300, 3, 120
	cost := job{}.Cost()
	r := newRig(t, config{})
	r.publish(tasks)
	beats, err := r.js.Conn().SubscribeSync("poolgen.rate.jobs")
	check(t, err)
	var runs atomic.Int32
	start := time.Now()
	for range workers {
		consume(t, r.queue, makePool(t, testpool.NewBudgetedPool, count(&runs), pools.WithWeightRate(rate, time.Second, burst)))
	}
	eventually(t, "all run", func() bool {
		got := int(runs.Load())
		// Each worker may be one task in debt.
		if most := 1.2*rate*time.Since(start).Seconds() + float64(burst+workers*cost); float64(got*cost) > most {
			t.Fatalf("%d tasks ran in %v", got, time.Since(start))
		}
		return got == tasks
	})
	awaitBusyHeartbeat(t, beats)
}

func TestOwnTasksMayExceedTheCapacityDuringClose(t *testing.T) {
	const children = 5
	r, g := newRig(t, config{Attempts: 1}), newGate()
	var pool *testpool.PlainPool
	var childRuns atomic.Int32
	pool = r.pool(func(ctx context.Context, j job) error {
		if j.Key == "child" {
			childRuns.Add(1)
			return nil
		}
		err := g.handle(ctx, j)
		for range children {
			err = errors.Join(err, pool.Execute(ctx, job{Key: "child"}))
		}
		return err
	}, pools.WithWorkers(1, 1), pools.WithQueueCapacity(1))
	r.publish(3)
	s := consume(t, r.queue, pool)
	g.awaitStarts(t, 1)
	closed := make(chan error, 1)
	go func() { closed <- pool.Close() }()
	eventually(t, "the pool is closing", func() bool { return pool.Stats().State != pools.Running })
	g.open()
	check(t, receive(t, closed))
	if childRuns.Load() != children || len(g.started) > 0 {
		t.Errorf("%d children ran, and %d more tasks of the queue", childRuns.Load(), len(g.started))
	}
	r.wantGivenBack(s, 2)
	r.awaitStats(poolnats.Stats{})
}
