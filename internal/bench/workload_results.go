//go:build withpools

package main

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/alitto/pond/v2"
)

const inFlight = 256

var futures = workload{name: "futures", unit: perTask,
	cells: []cell{{label: "P1 W2", tasks: 1 << 18, producers: 1, workers: 2}, {label: "P4 W64", tasks: 1 << 18, producers: 4, workers: 64}},
	contenders: []contender{
		throughput("poolgen", startFutures),
		throughput("channel pool with reply channels", startReplyFutures),
		throughput("pond", startPondFutures),
	},
}

// windowed keeps inFlight tasks submitted, and checks each one's answer.
func windowed[F any](submit func(task) (F, error), get func(F) (int64, error)) func(span) error {
	return func(s span) error {
		var window [inFlight]F
		for id := s.first; id < s.end+inFlight; id++ {
			var err error
			slot := &window[id%inFlight]
			if earlier := id - inFlight; earlier >= s.first {
				if got, err := get(*slot); err != nil || got != earlier {
					return fmt.Errorf("task %d answered %d: %w", earlier, got, err)
				}
			}
			if id < s.end {
				*slot, err = submit(task{id, s.load})
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

func startFutures(workers, slots int) (pool, error) {
	p, err := newAnsweringPool(sized(workers, slots)...)
	return pool{windowed(
		func(t task) (*answeringFuture, error) { return p.Submit(background, t) },
		func(f *answeringFuture) (int64, error) { return f.Get(background) },
	), p.Close}, err
}

func startPondFutures(workers, slots int) (pool, error) {
	p := pond.NewResultPool[int64](workers, pond.WithQueueSize(slots), pond.WithoutPanicRecovery())
	return pool{windowed(
		func(t task) (pond.ResultTask[int64], error) { return p.Submit(func() int64 { return answer(t) }), nil },
		pond.ResultTask[int64].Wait,
	), infallibly(p.StopAndWait)}, nil
}

// request is a task for the channel pool that answers.
type request struct {
	task  task
	reply chan int64
}

func serveRequests(workers, slots int) (requests chan request, finish func() error) {
	requests = make(chan request, slots)
	var running sync.WaitGroup
	for range workers {
		running.Go(func() {
			for r := range requests {
				r.reply <- answer(r.task)
			}
		})
	}
	return requests, infallibly(func() {
		close(requests)
		running.Wait()
	})
}

func startReplyFutures(workers, slots int) (pool, error) {
	requests, finish := serveRequests(workers, slots)
	return pool{windowed(func(t task) (chan int64, error) {
		reply := make(chan int64, 1)
		requests <- request{t, reply}
		return reply, nil
	}, func(reply chan int64) (int64, error) { return <-reply, nil }), finish}, nil
}

var roundTrip = workload{name: "call", unit: "ns per round trip",
	cells: []cell{
		{label: "median", tasks: 100_000, workers: 2, quantile: 0.5},
		{label: "99th percentile", tasks: 100_000, workers: 2, quantile: 0.99},
	},
	contenders: []contender{
		{"poolgen", func(c cell) (float64, error) {
			p, err := newAnsweringPool(sized(c.workers, slots)...)
			if err != nil {
				return 0, err
			}
			return timeCalls(c, p.Close, func(t task) (int64, error) { return p.Call(background, t) })
		}},
		{"channel pool with a reply channel", func(c cell) (float64, error) {
			requests, finish := serveRequests(c.workers, slots)
			return timeCalls(c, finish, func(t task) (int64, error) {
				reply := make(chan int64, 1)
				requests <- request{t, reply}
				return <-reply, nil
			})
		}},
		{"the same, reusing one reply channel", func(c cell) (float64, error) {
			requests, finish := serveRequests(c.workers, slots)
			reply := make(chan int64, 1)
			return timeCalls(c, finish, func(t task) (int64, error) {
				requests <- request{t, reply}
				return <-reply, nil
			})
		}},
		{"pond", func(c cell) (float64, error) {
			p := pond.NewResultPool[int64](c.workers, pond.WithoutPanicRecovery())
			return timeCalls(c, infallibly(p.StopAndWait), func(t task) (int64, error) {
				return p.Submit(func() int64 { return answer(t) }).Wait()
			})
		}},
	},
}

// timeCalls makes one call after another. Each time includes one reading of the clock.
func timeCalls(c cell, finish func() error, call func(task) (int64, error)) (float64, error) {
	times := make(samples, c.tasks)
	start, last := time.Now(), time.Duration(0)
	for id := range int64(c.tasks) {
		if got, err := call(task{id, c.load}); err != nil || got != id {
			return 0, errors.Join(fmt.Errorf("task %d answered %d", id, got), err, finish())
		}
		now := time.Since(start)
		times[id], last = float64(now-last), now
	}
	return times.quantile(c.quantile), finish()
}
