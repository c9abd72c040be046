//go:build withpools

package main

import (
	"errors"
	"sync"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/client-go/util/workqueue"

	"github.com/poolgen/poolgen/runtime/pools"
)

// These workloads set flow pools beside what one writes by hand. But for the last, their limits
// are too high to bind, so that the cost of the pool shows.

const manyKeys = 1000

func flowCells(keys int64) []cell {
	cells := []cell{{label: "P1 W2", producers: 1, workers: 2}, {label: "P4 W2", producers: 4, workers: 2}, {label: "P4 W64", producers: 4, workers: 64}}
	for i := range cells {
		if cells[i].tasks = 1 << 18; keys > 0 {
			cells[i].load = &load{keys: keys}
		}
	}
	return cells
}

// reconciling has a tag because controller-runtime's queue imports most of client-go. That takes minutes
// to compile, and gives the collector more to scan in every workload of the same process.
var reconciling = workload{name: "workqueue", unit: "ns per event", mostRounds: 7, cells: flowCells(manyKeys), tag: "controllerruntime",
	contenders: []contender{
		throughput("poolgen", startMerging),
		throughput("client-go's workqueue", startWorkqueue),
		throughput("controller-runtime's priority queue", startPriorityQueue),
	},
}

// reconcileLoad lets a test watch the runs, since a key has no room for a load.
var reconcileLoad *load

func reconcile(key int64) error {
	runTask(task{key, reconcileLoad})
	return nil
}

func startMerging(workers, _ int) (pool, error) {
	p, err := newMergingPool(pools.WithWorkers(workers, workers))
	return pool{produceKeys(p), p.Close}, err
}

func produceKeys(p *mergingPool) func(span) error {
	return func(s span) error {
		for id := s.first; id < s.end; id++ {
			if err := p.Execute(background, id%manyKeys); err != nil {
				return err
			}
		}
		return nil
	}
}

func newBackOff() workqueue.TypedRateLimiter[int64] {
	return workqueue.NewTypedItemExponentialFailureRateLimiter[int64](5*time.Millisecond, time.Minute)
}

// startWorkqueue has the worker loop of Kubernetes's sample controller, and no metrics.
func startWorkqueue(workers, _ int) (pool, error) {
	queue := workqueue.NewTypedRateLimitingQueue(newBackOff())
	var running sync.WaitGroup
	for range workers {
		running.Go(func() {
			for key, closed := queue.Get(); !closed; key, closed = queue.Get() {
				if err := reconcile(key); err != nil {
					queue.AddRateLimited(key)
				} else {
					queue.Forget(key)
				}
				queue.Done(key)
			}
		})
	}
	return pool{func(s span) error {
		for id := s.first; id < s.end; id++ {
			queue.Add(id % manyKeys)
		}
		return nil
	}, infallibly(func() {
		queue.ShutDown()
		running.Wait()
	})}, nil
}

var batching = workload{name: "batching", unit: perTask, mostRounds: 7, cells: flowCells(0),
	contenders: []contender{throughput("poolgen", startBatching), throughput("channel, timer and slice", startCollector)},
}

// These are the numbers of the spec.
const batchSize, batchWait = 256, 10 * time.Millisecond

func runBatch(tasks []task) {
	for _, t := range tasks {
		runTask(t)
	}
}

func startBatching(workers, slots int) (pool, error) {
	p, err := newBatchingPool(sized(workers, slots)...)
	return pool{func(s span) error {
		for id := s.first; id < s.end; id++ {
			if err := p.Execute(background, task{id, s.load}); err != nil {
				return err
			}
		}
		return nil
	}, p.Close}, err
}

// startCollector has one goroutine fill slices for the workers, which give them back.
func startCollector(workers, slots int) (pool, error) {
	tasks, full, spare := make(chan task, slots), make(chan []task), make(chan []task, workers+1)
	var running sync.WaitGroup
	for range workers {
		running.Go(func() {
			for batch := range full {
				runBatch(batch)
				spare <- batch[:0]
			}
		})
	}
	running.Go(func() {
		defer close(full)
		timer := time.NewTimer(batchWait)
		for first := range tasks {
			var batch []task
			select {
			case batch = <-spare:
			default:
				batch = make([]task, 0, batchSize)
			}
			timer.Reset(batchWait)
			full <- collect(append(batch, first), tasks, timer)
		}
	})
	return pool{func(s span) error {
		for id := s.first; id < s.end; id++ {
			tasks <- task{id, s.load}
		}
		return nil
	}, infallibly(func() {
		close(tasks)
		running.Wait()
	})}, nil
}

func collect(batch []task, tasks <-chan task, timer *time.Timer) []task {
	for len(batch) < batchSize {
		select {
		case t, open := <-tasks:
			if !open {
				return batch
			}
			batch = append(batch, t)
		case <-timer.C:
			return batch
		}
	}
	return batch
}

// keyLimits are those of each key.
type keyLimits struct{ concurrency, perSecond, burst int }

var lax = keyLimits{concurrency: 64, perSecond: 1e9, burst: 1000}

var limiting = workload{name: "per-key", unit: perTask, mostRounds: 7, cells: flowCells(manyKeys),
	contenders: []contender{throughput("poolgen", lax.startPool), throughput("channel pool, semaphores and limiters", lax.startChannel)},
}

func (k keyLimits) startPool(workers, slots int) (pool, error) {
	p, err := newLimitedPool(append(sized(workers, slots), pools.WithKeyConcurrency(k.concurrency), pools.WithKeyRate(k.perSecond, time.Second, k.burst))...)
	return pool{func(s span) error {
		for id := s.first; id < s.end; id++ {
			if err := p.Execute(background, task{id, s.load}); err != nil {
				return err
			}
		}
		return nil
	}, p.Close}, err
}

// startChannel never forgets a key, and keeps no order within one.
func (k keyLimits) startChannel(workers, slots int) (pool, error) {
	type limits struct {
		running chan struct{}
		limiter *rate.Limiter
	}
	var mu sync.Mutex
	byKey := map[int64]limits{}
	limitsOf := func(key int64) limits {
		mu.Lock()
		defer mu.Unlock()
		l, known := byKey[key]
		if !known {
			l = limits{make(chan struct{}, k.concurrency), rate.NewLimiter(rate.Limit(k.perSecond), k.burst)}
			byKey[key] = l
		}
		return l
	}
	tasks, errs := make(chan task, slots), make([]error, workers)
	var running sync.WaitGroup
	for i := range workers {
		running.Go(func() {
			for t := range tasks {
				l := limitsOf(t.key())
				l.running <- struct{}{}
				if err := l.limiter.Wait(background); err != nil {
					errs[i] = err
				}
				runTask(t)
				<-l.running
			}
		})
	}
	return pool{func(s span) error {
		for id := s.first; id < s.end; id++ {
			tasks <- task{id, s.load}
		}
		return nil
	}, func() error {
		close(tasks)
		running.Wait()
		return errors.Join(errs...)
	}}, nil
}

var strict = keyLimits{concurrency: 2, perSecond: 200, burst: 1}

// throttled gives every tenth task one key, and each of the others its own.
var throttled = workload{name: "throttled", unit: "µs that the other keys' tasks wait", mostRounds: 3,
	cells:      []cell{{label: "median", tasks: 1000, workers: 8, quantile: 0.5}, {label: "99th percentile", tasks: 1000, workers: 8, quantile: 0.99}},
	contenders: []contender{{"poolgen", besideThrottled(strict.startPool)}, {"channel pool, semaphores and limiters", besideThrottled(strict.startChannel)}},
}

func besideThrottled(start starter) func(cell) (float64, error) {
	return func(c cell) (float64, error) {
		p, err := start(c.workers, slots)
		if err != nil {
			return 0, err
		}
		submitted, waited := make([]time.Time, c.tasks), make(samples, c.tasks)
		busy := &load{keys: 1}
		other := &load{then: func(id int64) { waited[id] = float64(time.Since(submitted[id])) / float64(time.Microsecond) }}
		for id := int64(0); id < int64(c.tasks) && err == nil; id++ {
			if submitted[id] = time.Now(); id%10 == 0 {
				err = p.produce(span{id, id + 1, busy})
			} else {
				err = p.produce(span{id, id + 1, other})
			}
		}
		err = errors.Join(err, p.finish())
		var others samples
		for id, wait := range waited {
			if id%10 != 0 {
				others = append(others, wait)
			}
		}
		return others.quantile(c.quantile), err
	}
}
