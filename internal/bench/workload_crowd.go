//go:build withpools

package main

import (
	"errors"
	"sync"
	"time"
)

// crowd is tiny with so many producers that most of them wait, for the lock or for room.
var crowd = workload{name: "crowd", unit: "ns", mostRounds: 7,
	cells: []cell{
		{label: "per task, P1000 W2", tasks: 1 << 19, producers: 1000, workers: 2},
		{label: "per task, P1000 W64", tasks: 1 << 19, producers: 1000, workers: 64},
		{label: "99th percentile of a submission, W2", tasks: 1 << 19, producers: 1000, workers: 2, quantile: 0.99},
		{label: "the same, W64", tasks: 1 << 19, producers: 1000, workers: 64, quantile: 0.99},
	},
	contenders: []contender{crowding("poolgen", startArray), crowding("channel pool", startChannel)},
}

// crowding is throughput, unless the cell asks for a quantile of the time that one submission takes.
func crowding(name string, start starter) contender {
	return contender{name, func(c cell) (float64, error) {
		if c.quantile == 0 {
			return throughput(name, start).run(c)
		}
		p, err := start(c.workers, slots)
		if err != nil {
			return 0, err
		}
		var producers sync.WaitGroup
		times, errs, began := make(samples, c.tasks), make([]error, c.producers), time.Now()
		for i, part := range c.span().split(c.producers) {
			producers.Go(func() {
				last := time.Since(began)
				for id := part.first; id < part.end && errs[i] == nil; id++ {
					errs[i] = p.produce(span{id, id + 1, part.load})
					now := time.Since(began)
					times[id], last = float64(now-last), now
				}
			})
		}
		producers.Wait()
		err = errors.Join(errors.Join(errs...), p.finish())
		return times.quantile(c.quantile), err
	}}
}
