//go:build withpools

package main

import (
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/poolgen/poolgen/runtime/pools"
)

// timeAndCheck runs compute, checks its answer, and returns the milliseconds that it took.
func timeAndCheck[R comparable](want R, compute func() (R, error)) (float64, error) {
	start := time.Now()
	got, err := compute()
	if err == nil && got != want {
		err = fmt.Errorf("got %v, want %v", got, want)
	}
	return time.Since(start).Seconds() * 1000, err
}

// fibonacci takes its argument from the number of tasks.
var fibonacci = workload{name: "fib", unit: "ms", mostRounds: 7, cells: []cell{{label: "`fib(32)`, forking at every call", tasks: 32}},
	contenders: []contender{
		{"plain recursion", fibWith(func(n int) (int, error) { return fibPlain(n), nil })},
		{"poolgen, 2 workers", fibWith(func(n int) (int, error) {
			p, err := newFibPool(pools.WithWorkers(2, 2))
			if err != nil {
				return 0, err
			}
			result, err := p.Call(background, n)
			return result, errors.Join(err, p.Close())
		})},
		{"goroutine per fork", fibWith(func(n int) (int, error) { return fibGoroutines(n), nil })},
		{"errgroup", fibWith(func(n int) (int, error) { return fibErrgroup(n), nil })},
	},
}

func fibWith(fib func(int) (int, error)) func(cell) (float64, error) {
	return func(c cell) (float64, error) {
		want, next := 0, 1
		for range c.tasks {
			want, next = next, want+next
		}
		return timeAndCheck(want, func() (int, error) { return fib(c.tasks) })
	}
}

func fibPlain(n int) int {
	if n < 2 {
		return n
	}
	return fibPlain(n-1) + fibPlain(n-2)
}

func fibForked(s *fibScope, n int) int {
	if n < 2 {
		return n
	}
	first := s.Fork(n - 1)
	return fibForked(s, n-2) + first.Join()
}

func fibGoroutines(n int) int {
	if n < 2 {
		return n
	}
	first := make(chan int, 1)
	go func() { first <- fibGoroutines(n - 1) }()
	return fibGoroutines(n-2) + <-first
}

func fibErrgroup(n int) (first int) {
	if n < 2 {
		return n
	}
	var group errgroup.Group
	group.Go(func() error {
		first = fibErrgroup(n - 1)
		return nil
	})
	second := fibErrgroup(n - 2)
	_ = group.Wait()
	return first + second
}

var summing = workload{name: "sum", unit: "ms", cells: []cell{{label: "4 million elements", tasks: 4_000_000}},
	contenders: []contender{
		{"poolgen, 2 workers", sumWith(sumOnWorkers(2))},
		{"poolgen, 1 worker", sumWith(sumOnWorkers(1))},
		{"goroutine per fork", sumWith(func(xs []float64) (float64, error) { return sumGoroutines(xs), nil })},
		{"errgroup", sumWith(func(xs []float64) (float64, error) { return sumErrgroup(xs), nil })},
	},
}

const leafLength = 1024

func sumWith(sum func([]float64) (float64, error)) func(cell) (float64, error) {
	return func(c cell) (float64, error) {
		xs := make([]float64, c.tasks)
		for i := range xs {
			xs[i] = float64(i % 1000)
		}
		return timeAndCheck(sumLeaf(xs), func() (float64, error) { return sum(xs) })
	}
}

// sumLeaf adds whole numbers, so the order of the additions cannot change the sum.
func sumLeaf(xs []float64) (sum float64) {
	for _, x := range xs {
		sum += math.Floor(1000 * math.Sin(x))
	}
	return sum
}

func sumOnWorkers(workers int) func([]float64) (float64, error) {
	return func(xs []float64) (float64, error) {
		p, err := newSumPool(pools.WithWorkers(workers, workers))
		if err != nil {
			return 0, err
		}
		sum, err := p.Call(background, xs)
		return sum, errors.Join(err, p.Close())
	}
}

func sumForked(s *sumScope, xs []float64) float64 {
	if len(xs) <= leafLength {
		return sumLeaf(xs)
	}
	lower := s.Fork(xs[:len(xs)/2])
	return sumForked(s, xs[len(xs)/2:]) + lower.Join()
}

func sumGoroutines(xs []float64) (lower float64) {
	if len(xs) <= leafLength {
		return sumLeaf(xs)
	}
	var forked sync.WaitGroup
	forked.Go(func() { lower = sumGoroutines(xs[:len(xs)/2]) })
	upper := sumGoroutines(xs[len(xs)/2:])
	forked.Wait()
	return lower + upper
}

func sumErrgroup(xs []float64) (lower float64) {
	if len(xs) <= leafLength {
		return sumLeaf(xs)
	}
	var group errgroup.Group
	group.Go(func() error {
		lower = sumErrgroup(xs[:len(xs)/2])
		return nil
	})
	upper := sumErrgroup(xs[len(xs)/2:])
	_ = group.Wait()
	return lower + upper
}
