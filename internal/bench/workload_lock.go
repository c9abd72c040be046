//go:build withpools

package main

import (
	"errors"
	"runtime"
	"sync"
	"time"

	"github.com/poolgen/poolgen/internal/bench/timedlock"
	"github.com/poolgen/poolgen/runtime/pools"
)

// lockTime is the part of a task's cost that more cores cannot share.
var lockTime = workload{name: "lock", unit: "ns under the lock per task", tag: timedLockTag,
	cells: []cell{{label: "measured", tasks: 1 << 17, producers: 1, workers: 2, load: &load{keys: manyKeys}}},
	contenders: []contender{
		underLock("array", startArray),
		underLock("array, `ExecuteBatch` of 256", startBatches),
		underLock("array, futures", startFutures),
		underLock("linked", starting(background, newLinkedPool)),
		underLock("priority, random", starting(background, newPriorityPool)),
		underLock("keyed", starting(background, newKeyedPool)),
		underLock("synchronous", starting(background, newQueuelessPool)),
		underLock("scheduled", startDueSoon),
		underLock("`retry`", startRetry),
		underLock("`coalesce` and `retry`", startUnmerged),
		underLock("`per_key`", lax.startPool),
		underLock("`batch` of 256", startBatching),
	},
	calculated: []calculation{
		{"ceiling, million tasks a second", func(nanos float64) float64 { return 1e3 / nanos }},
		{"shortest task for 16 cores, µs", func(nanos float64) float64 { return 16 * nanos / 1e3 }},
		{"for 64 cores, µs", func(nanos float64) float64 { return 64 * nanos / 1e3 }},
	},
}

// underLock measures how long a pool's lock is unavailable for each task, locking and unlocking included.
//
// It uses one core. Reading the clock makes each hold several times as long, so on more cores
// the pool would have collisions that it does not otherwise have.
func underLock(name string, start starter) contender {
	return contender{name, func(c cell) (float64, error) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
		timedlock.Take()
		if _, err := throughput(name, start).run(c); err != nil {
			return 0, err
		}
		holds, held := timedlock.Take()
		if holds == 0 {
			return 0, errors.New("no lock was timed: see whether timedLockOverlay still fits the runtime")
		}
		nanos := float64(held) + float64(holds)*nanosToLockAndUnlock()
		return nanos / float64(c.tasks), nil
	}}
}

func nanosToLockAndUnlock() float64 {
	const times = 1 << 16
	var mu sync.Mutex
	start := time.Now()
	for range times {
		if mu.TryLock() {
			mu.Unlock()
		}
	}
	return nanosEach(start, times)
}

// inBursts lets each burst of tasks finish before the next, for a pool whose queue has no bound.
func inBursts(produce func(span) error, wait func() error) func(span) error {
	return func(s span) error {
		for first := s.first; first < s.end; first += manyKeys {
			if err := produce(span{first, min(first+manyKeys, s.end), s.load}); err != nil {
				return err
			}
			if err := wait(); err != nil {
				return err
			}
		}
		return nil
	}
}

// startUnmerged has no key twice in a burst, so every task runs.
func startUnmerged(workers, _ int) (pool, error) {
	p, err := newMergingPool(pools.WithWorkers(workers, workers))
	return pool{inBursts(produceKeys(p), func() error { return p.WaitIdle(background) }), p.Close}, err
}

// startDueSoon schedules tasks that are due at random between one and two milliseconds from now.
func startDueSoon(workers, _ int) (pool, error) {
	p, err := newTimerPool(pools.WithWorkers(workers, workers))
	var pending []*timerFuture
	schedule := func(s span) error {
		pending = pending[:0]
		for id := s.first; id < s.end; id++ {
			t := task{id, s.load}
			future, err := p.Schedule(background, t, time.Millisecond+time.Duration(t.rank()%uint64(time.Millisecond)))
			if err != nil {
				return err
			}
			pending = append(pending, future)
		}
		return nil
	}
	wait := func() error {
		for _, future := range pending {
			if err := future.Get(background); err != nil {
				return err
			}
		}
		return nil
	}
	return pool{inBursts(schedule, wait), p.Close}, err
}
