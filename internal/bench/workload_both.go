//go:build withpools

package main

import (
	"errors"
	"runtime"

	"github.com/poolgen/poolgen/runtime/pools"
)

var both = workload{name: "both", unit: "ms", cells: []cell{{label: "`fib(32)`, with `Both` at every call", tasks: 32}},
	contenders: []contender{
		{"plain recursion", fibWith(func(n int) (int, error) { return fibPlain(n), nil })},
		{"poolgen, a worker for each core", fibWith(func(n int) (int, error) { return fibOnWorkers(n, runtime.GOMAXPROCS(0)) })},
		{"poolgen, 1 worker", fibWith(func(n int) (int, error) { return fibOnWorkers(n, 1) })},
	},
}

func fibOnWorkers(n, workers int) (int, error) {
	p, err := newPairPool(pools.WithWorkers(workers, workers))
	if err != nil {
		return 0, err
	}
	result, err := p.Call(background, n)
	return result, errors.Join(err, p.Close())
}

func fibBoth(s *pairScope, n int) int {
	if n < 2 {
		return n
	}
	a, b := s.Both(n-1, n-2)
	return a + b
}
