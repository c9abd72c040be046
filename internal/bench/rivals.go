//go:build withpools

package main

import (
	"sync"

	"github.com/alitto/pond/v2"
	"github.com/bytedance/gopkg/util/gopool"
	"github.com/gammazero/workerpool"
	"github.com/panjf2000/ants/v2"
	"golang.org/x/sync/errgroup"
)

// everyone is the generated pool and its rivals. None of those is given a context or
// made to recover from panics, where it has the choice.
var everyone = []contender{
	throughput("poolgen", startArray),
	throughput("channel pool", startChannel),
	throughput("goroutine per task", startGoroutines),
	throughput("errgroup", startErrgroup),
	throughput("ants", startAnts),
	throughput("pond", startPond),
	throughput("pond, unbounded", startUnboundedPond),
	throughput("workerpool", startWorkerpool),
	throughput("gopool", startGopool),
}

func infallibly(finish func()) func() error {
	return func() error {
		finish()
		return nil
	}
}

// startChannel is the pool that one writes by hand, at its fastest: a plain send and
// a direct call, with no select on a context, no recover and no counters.
func startChannel(workers, slots int) (pool, error) {
	tasks := make(chan task, slots)
	var running sync.WaitGroup
	for range workers {
		running.Go(func() {
			for t := range tasks {
				runTask(t)
			}
		})
	}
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

// startGoroutines has no limit on how many tasks run at once.
func startGoroutines(int, int) (pool, error) {
	var running sync.WaitGroup
	return pool{func(s span) error {
		running.Add(int(s.end - s.first))
		for id := s.first; id < s.end; id++ {
			t := task{id, s.load}
			go func() {
				runTask(t)
				running.Done()
			}()
		}
		return nil
	}, infallibly(running.Wait)}, nil
}

func startErrgroup(workers, _ int) (pool, error) {
	var group errgroup.Group
	group.SetLimit(workers)
	return pool{func(s span) error {
		for id := s.first; id < s.end; id++ {
			t := task{id, s.load}
			group.Go(func() error {
				runTask(t)
				return nil
			})
		}
		return nil
	}, group.Wait}, nil
}

// startAnts uses the generic function pool, which needs no closure. It has no queue.
func startAnts(workers, _ int) (pool, error) {
	p, err := ants.NewPoolWithFuncGeneric(workers, runTask, ants.WithDisablePurge(true))
	return pool{func(s span) error {
		for id := s.first; id < s.end; id++ {
			if err := p.Invoke(task{id, s.load}); err != nil {
				return err
			}
		}
		return nil
	}, func() error { return p.ReleaseContext(background) }}, err
}

// startPond uses Go, which makes no future.
func startPond(workers, slots int) (pool, error) {
	p := pond.NewPool(workers, pond.WithQueueSize(slots), pond.WithoutPanicRecovery())
	return pool{func(s span) error {
		for id := s.first; id < s.end; id++ {
			t := task{id, s.load}
			if err := p.Go(func() { runTask(t) }); err != nil {
				return err
			}
		}
		return nil
	}, infallibly(p.StopAndWait)}, nil
}

func startUnboundedPond(workers, _ int) (pool, error) { return startPond(workers, pond.Unbounded) }

// startWorkerpool has an unbounded queue, the only kind that it offers.
func startWorkerpool(workers, _ int) (pool, error) {
	p := workerpool.New(workers)
	return pool{func(s span) error {
		for id := s.first; id < s.end; id++ {
			t := task{id, s.load}
			p.Submit(func() { runTask(t) })
		}
		return nil
	}, infallibly(p.StopWait)}, nil
}

// startGopool has an unbounded queue, the only kind that it offers, and always recovers from panics.
// It cannot wait for its tasks, so a WaitGroup does, as in its own benchmark.
func startGopool(workers, _ int) (pool, error) {
	p := gopool.NewPool("bench", int32(workers), gopool.NewConfig())
	var running sync.WaitGroup
	return pool{func(s span) error {
		running.Add(int(s.end - s.first))
		for id := s.first; id < s.end; id++ {
			t := task{id, s.load}
			p.Go(func() {
				runTask(t)
				running.Done()
			})
		}
		return nil
	}, infallibly(running.Wait)}, nil
}
