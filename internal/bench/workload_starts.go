//go:build withpools

package main

import "time"

// starts is the life of a worker that runs no task: Prestart gives each a goroutine, and Close ends it.
var starts = workload{name: "starts", unit: "ns to start and end a worker",
	cells: []cell{{label: "64 workers", tasks: 1 << 16, workers: 64}},
	contenders: []contender{{"poolgen", func(c cell) (float64, error) {
		began := time.Now()
		started := 0
		for started < c.tasks {
			p, err := newArrayPool(sized(c.workers, c.workers)...)
			if err != nil {
				return 0, err
			}
			started += p.Prestart()
			if err := p.Close(); err != nil {
				return 0, err
			}
		}
		return nanosEach(began, started), nil
	}}},
}
