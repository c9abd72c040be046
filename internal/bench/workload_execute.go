//go:build withpools

package main

import (
	"context"
	"time"
)

const perTask = "ns per task"

var tiny = workload{name: "tiny", unit: perTask, cells: sixCells(1 << 18), contenders: everyone}

var compute = workload{name: "compute", unit: perTask, contenders: everyone, cells: []cell{
	{label: "1 µs, P1 W2", tasks: 100_000, producers: 1, workers: 2, load: &load{compute: time.Microsecond}},
	{label: "1 µs, P4 W64", tasks: 100_000, producers: 4, workers: 64, load: &load{compute: time.Microsecond}},
	{label: "100 µs, P1 W2", tasks: 2_000, producers: 1, workers: 2, load: &load{compute: 100 * time.Microsecond}},
	{label: "100 µs, P4 W64", tasks: 2_000, producers: 4, workers: 64, load: &load{compute: 100 * time.Microsecond}},
}}

var sleepers = workload{name: "sleepers", unit: perTask, contenders: everyone, cells: []cell{
	{label: "10,000 tasks", tasks: 10_000, producers: 1, workers: 10_000, load: &load{sleep: time.Millisecond}},
	{label: "200,000 tasks", tasks: 200_000, producers: 1, workers: 10_000, load: &load{sleep: time.Millisecond}},
}}

var batches = workload{name: "batches", unit: perTask, cells: sixCells(1 << 20), contenders: []contender{
	throughput("`ExecuteBatch` of 256", startBatches),
	throughput("loop of `Execute`", startArray),
}}

func startBatches(workers, slots int) (pool, error) {
	p, err := newArrayPool(sized(workers, slots)...)
	return pool{func(s span) error {
		var room [256]task
		for first := s.first; first < s.end; first += int64(len(room)) {
			batch := room[:min(s.end-first, int64(len(room)))]
			for i := range batch {
				batch[i] = task{first + int64(i), s.load}
			}
			if _, err := p.ExecuteBatch(background, batch); err != nil {
				return err
			}
		}
		return nil
	}, p.Close}, err
}

var queueKinds = workload{name: "queues", unit: perTask, cells: sixCells(1 << 18), contenders: []contender{
	throughput("array", starting(background, newArrayPool)),
	throughput("linked", starting(background, newLinkedPool)),
	throughput("priority, random", starting(background, newPriorityPool)),
	throughput("keyed, all distinct", starting(background, newKeyedPool)),
	throughput("synchronous", starting(background, newQueuelessPool)),
}}

type requestKey struct{}

var contexts = workload{name: "contexts", unit: perTask, cells: sixCells(1 << 18), contenders: []contender{
	throughput("handler without ctx", starting(background, newArrayPool)),
	throughput("with ctx, `Background`", starting(background, newContextualPool)),
	throughput("with ctx that has values", starting(context.WithValue(background, requestKey{}, 1), newContextualPool)),
}}

var timings = workload{name: "timings", unit: perTask, cells: sixCells(1 << 18), contenders: []contender{
	throughput("without", starting(background, newArrayPool)),
	throughput("`timings: true`", starting(background, newTimedPool)),
}}
