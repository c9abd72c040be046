//go:build withpools

package main

import (
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

// onlyRetry shows what it costs to be a flow pool, since no task is ever retried.
var onlyRetry = workload{name: "retry", unit: perTask, cells: flowCells(0), contenders: []contender{
	throughput("plain pool", startArray),
	throughput("`retry: 3`", startRetry),
}}

func succeed(t task) error {
	runTask(t)
	return nil
}

func startRetry(workers, slots int) (pool, error) {
	p, err := newRetryPool(sized(workers, slots)...)
	return pool{func(s span) error {
		for id := s.first; id < s.end; id++ {
			if err := p.Execute(background, task{id, s.load}); err != nil {
				return err
			}
		}
		return nil
	}, p.Close}, err
}

// flowDepth is depth for flow pools.
var flowDepth = workload{name: "flow-depth", unit: perTask, mostRounds: 5,
	cells: []cell{
		{label: "no keys", tasks: 100_000, workers: 2},
		{label: "1,000 keys", tasks: 100_000, workers: 2, load: &load{keys: 1000}},
		{label: "all keys distinct", tasks: 100_000, workers: 2},
		{label: "backing off", tasks: 100_000, workers: 2, load: &load{keys: 1000}},
	},
	contenders: []contender{{"100,000 waiting", fillAndResume(1)}, {"1 million waiting", fillAndResume(10)}},
}

type pausable interface {
	executor
	Pause()
}

func fillAndResume(times int) func(cell) (float64, error) {
	return func(c cell) (float64, error) {
		c.tasks *= times
		workers, start := pools.WithWorkers(c.workers, c.workers), time.Now()
		var err error
		switch c.label {
		case "no keys":
			err = fillPaused(c, newHeldPool, workers)
		case "backing off":
			err = backOff(c, func() {})
		default:
			err = fillPaused(c, newPolitePool, workers, pools.WithKeyRate(1e9, time.Second, 1000))
		}
		return nanosEach(start, c.tasks), err
	}
}

func fillPaused[P pausable](c cell, newPool func(...pools.Option) (P, error), opts ...pools.Option) error {
	p, err := newPool(opts...)
	if err != nil {
		return err
	}
	p.Pause()
	return errors.Join(executeAll(p, c.span()), p.Close())
}

func executeAll[P executor](p P, s span) error {
	for id := s.first; id < s.end; id++ {
		if err := p.Execute(background, task{id, s.load}); err != nil {
			return err
		}
	}
	return nil
}

var errFirstAttempt = errors.New("first attempt")

func failOnce(ctx context.Context, t task) error {
	if pools.Attempt(ctx) == 1 {
		return pools.RetryAfter(errFirstAttempt, time.Hour+time.Duration(t.rank()%uint64(time.Hour)))
	}
	runTask(t)
	return nil
}

func ignoreRetry(task, error, time.Duration) {}

// backOff calls meanwhile once all of c's tasks back off, and then lets them finish.
func backOff(c cell, meanwhile func()) error {
	p, err := newRetryingPool(pools.WithWorkers(c.workers, c.workers))
	if err == nil {
		err = executeAll(p, c.span())
	}
	if err != nil {
		return err
	}
	for p.Stats().BackingOff < c.tasks {
		time.Sleep(time.Millisecond)
	}
	meanwhile()
	keys := int64(c.tasks)
	if c.load != nil && c.load.keys > 0 {
		keys = c.load.keys
	}
	for key := range keys {
		p.ResumeKey(key)
	}
	return p.Close()
}

var flowMemory = workload{name: "flow-memory", unit: "left behind", mostRounds: 3,
	cells: []cell{
		{label: "MB after a million keys", tasks: 1_000_000, workers: 2},
		{label: "goroutines during back-offs", tasks: 100_000, workers: 2, load: &load{keys: 1000}},
	},
	contenders: []contender{{"poolgen", func(c cell) (float64, error) {
		if c.label == "MB after a million keys" {
			return afterQuietKeys(c)
		}
		goroutines := -runtime.NumGoroutine()
		err := backOff(c, func() { goroutines += runtime.NumGoroutine() })
		return float64(goroutines), err
	}}},
}

func afterQuietKeys(c cell) (float64, error) {
	before := inUse()
	p, err := newPolitePool(pools.WithWorkers(c.workers, c.workers))
	if err != nil {
		return 0, err
	}
	p.Pause() // so that the pool has all the keys at once
	err = executeAll(p, c.span())
	p.Resume()
	err = errors.Join(err, p.WaitIdle(background))
	time.Sleep(time.Duration(c.tasks) * time.Microsecond)
	left := inUse() - before
	return left / 1e6, errors.Join(err, p.Close())
}

var flowRate = workload{name: "flow-rate", unit: "ns between starts", mostRounds: 5,
	cells: []cell{
		{label: "1 worker", tasks: 20_000, producers: 1, workers: 1},
		{label: "2 workers", tasks: 20_000, producers: 1, workers: 2},
		{label: "64 workers", tasks: 20_000, producers: 1, workers: 64},
	},
	contenders: []contender{throughput("poolgen", starting(background, newPacedPool))},
}
