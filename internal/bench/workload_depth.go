//go:build withpools

package main

import (
	"errors"
	"time"
)

// depth fills a queue while the workers are held, and then drains it. A cell is a kind
// of queue, since the sizes are what is compared.
var depth = workload{name: "depth", unit: perTask, mostRounds: 3, tooSlowToCompare: "10 million queued",
	cells: []cell{
		{label: "linked", tasks: 1_000_000, workers: 2},
		{label: "keyed, 1,000 keys", tasks: 1_000_000, workers: 2, load: &load{keys: 1000}},
		{label: "keyed, all distinct", tasks: 1_000_000, workers: 2},
		{label: "priority, random", tasks: 1_000_000, workers: 2},
	},
	contenders: []contender{{"1 million queued", fillAndDrain(1)}, {"10 million queued", fillAndDrain(10)}},
}

var deepQueues = map[string]starter{
	"linked":              starting(background, newLinkedPool),
	"keyed, 1,000 keys":   starting(background, newKeyedPool),
	"keyed, all distinct": starting(background, newKeyedPool),
	"priority, random":    starting(background, newPriorityPool),
}

func fillAndDrain(times int) func(cell) (float64, error) {
	return func(c cell) (float64, error) {
		c.tasks *= times
		p, err := deepQueues[c.label](c.workers, c.tasks)
		g := newGate()
		if err == nil {
			err = g.hold(p, c.workers)
		}
		if err != nil {
			return 0, err
		}
		start := time.Now()
		err = p.produce(c.span())
		close(g.open)
		err = errors.Join(err, p.finish())
		return nanosEach(start, c.tasks), err
	}
}
