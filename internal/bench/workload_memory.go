//go:build withpools

package main

import (
	"errors"
	"runtime"
	"time"
)

// inUse returns the bytes of live heap and of goroutine stacks.
func inUse() float64 {
	runtime.GC()
	runtime.GC() // the first only empties sync.Pools into their victim caches
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc + stats.StackInuse)
}

var queuedMemory = workload{name: "queued-memory", unit: "bytes per queued task", mostRounds: 3,
	cells: []cell{{label: "200,000 tasks of 16 bytes", tasks: 200_000, workers: 2}},
	contenders: []contender{
		{"poolgen, array", whileQueued(startArray)},
		{"poolgen, linked", whileQueued(starting(background, newLinkedPool))},
		{"poolgen, priority", whileQueued(starting(background, newPriorityPool))},
		{"poolgen, keyed", whileQueued(starting(background, newKeyedPool))},
		{"poolgen, retry", whileQueued(startRetry)},
		{"channel pool", whileQueued(startChannel)},
		{"pond", whileQueued(startPond)},
		{"workerpool", whileQueued(startWorkerpool)},
		{"gopool", whileQueued(startGopool)},
	},
}

func whileQueued(start starter) func(cell) (float64, error) {
	return func(c cell) (float64, error) {
		before, g := inUse(), newGate()
		p, err := start(c.workers, c.tasks)
		if err != nil {
			return 0, err
		}
		err = errors.Join(g.hold(p, c.workers), p.produce(c.span()))
		used := inUse() - before
		close(g.open)
		return used / float64(c.tasks), errors.Join(err, p.finish())
	}
}

// idleMemory leaves out pond, gopool and errgroup, whose workers exit rather than idle.
var idleMemory = workload{name: "idle-memory", unit: "bytes per idle worker", mostRounds: 3,
	cells: []cell{{label: "10,000 workers", workers: 10_000}},
	contenders: []contender{
		{"poolgen", whileIdle(startArray)},
		{"channel pool", whileIdle(startChannel)},
		{"ants", whileIdle(startAnts)},
		{"workerpool", whileIdle(startWorkerpool)},
	},
}

func whileIdle(start starter) func(cell) (float64, error) {
	return func(c cell) (float64, error) {
		before, g := inUse(), newGate()
		p, err := start(c.workers, slots)
		if err != nil {
			return 0, err
		}
		err = g.hold(p, c.workers)
		close(g.open)
		time.Sleep(50 * time.Millisecond) // no rival says when its workers have parked
		used := inUse() - before
		return used / float64(c.workers), errors.Join(err, p.finish())
	}
}
