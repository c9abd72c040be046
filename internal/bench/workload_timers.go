//go:build withpools

package main

import (
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

// alarms is one way to run tasks later. Each has a handle by which to cancel it.
type alarms struct {
	set    func(t task, delay time.Duration) error
	cancel func(id int) bool
	finish func() error
}

func startTimerPool(tasks int) (alarms, error) {
	p, err := newTimerPool(pools.WithWorkers(2, 2))
	handles := make([]*timerFuture, tasks)
	return alarms{func(t task, delay time.Duration) (err error) {
		handles[t.id], err = p.Schedule(background, t, delay)
		return err
	}, func(id int) bool { return handles[id].Cancel() }, p.Close}, err
}

func startAfterFunc(tasks int) (alarms, error) {
	handles := make([]*time.Timer, tasks)
	return alarms{func(t task, delay time.Duration) error {
		handles[t.id] = time.AfterFunc(delay, func() { runTask(t) })
		return nil
	}, func(id int) bool { return handles[id].Stop() }, infallibly(func() {})}, nil
}

func bothAlarms(run func(cell, alarms) (float64, error)) []contender {
	with := func(start func(int) (alarms, error)) func(cell) (float64, error) {
		return func(c cell) (float64, error) {
			a, err := start(c.tasks)
			if err != nil {
				return 0, err
			}
			figure, err := run(c, a)
			return figure, errors.Join(err, a.finish())
		}
	}
	return []contender{{"poolgen", with(startTimerPool)}, {"`time.AfterFunc`", with(startAfterFunc)}}
}

// setDistant sets tasks that are due at random between one and two hours from now.
func (a alarms) setDistant(n int) error {
	for id := range int64(n) {
		t := task{id: id}
		if err := a.set(t, time.Hour+time.Duration(t.rank()%uint64(time.Hour))); err != nil {
			return err
		}
	}
	return nil
}

func (a alarms) cancelAll(order []int) error {
	for _, id := range order {
		if !a.cancel(id) {
			return errors.New("a task could not be cancelled")
		}
	}
	return nil
}

func shuffled(n int) []int { return rand.New(rand.NewPCG(1, 1)).Perm(n) }

var timers = workload{name: "timers", unit: "ns to set and cancel a task", mostRounds: 7,
	cells: []cell{{label: "200,000 tasks", tasks: 200_000}, {label: "2,000,000 tasks", tasks: 2_000_000}},
	contenders: bothAlarms(func(c cell, a alarms) (float64, error) {
		order, start := shuffled(c.tasks), time.Now()
		err := errors.Join(a.setDistant(c.tasks), a.cancelAll(order))
		return nanosEach(start, c.tasks), err
	}),
}

var timerMemory = workload{name: "timer-memory", unit: "bytes per waiting task", mostRounds: 3,
	cells: []cell{{label: "200,000 tasks", tasks: 200_000}},
	contenders: bothAlarms(func(c cell, a alarms) (float64, error) {
		before := inUse()
		err := a.setDistant(c.tasks)
		used := inUse() - before
		return used / float64(c.tasks), errors.Join(err, a.cancelAll(shuffled(c.tasks)))
	}),
}

var lateness = workload{name: "lateness", unit: "µs late", mostRounds: 3,
	cells: []cell{{label: "median", tasks: 10_000, quantile: 0.5}, {label: "99th percentile", tasks: 10_000, quantile: 0.99}},
	contenders: bothAlarms(func(c cell, a alarms) (float64, error) {
		var running sync.WaitGroup
		due, late := make([]time.Time, c.tasks), make(samples, c.tasks)
		note := &load{then: func(id int64) {
			late[id] = float64(time.Since(due[id])) / float64(time.Microsecond)
			running.Done()
		}}
		for id := range int64(c.tasks) {
			t := task{id, note}
			delay := time.Duration(t.rank() % uint64(time.Duration(c.tasks)*100*time.Microsecond))
			due[id] = time.Now().Add(delay)
			running.Add(1)
			if err := a.set(t, delay); err != nil {
				return 0, err
			}
		}
		running.Wait()
		return late.quantile(c.quantile), nil
	}),
}
