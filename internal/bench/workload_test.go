//go:build withpools

package main

import (
	"errors"
	"math"
	"sync/atomic"
	"testing"
)

// Those that take no load check their own answers.
var ignoreTheLoad = map[string]bool{"idle-memory": true, "timers": true, "timer-memory": true, "lateness": true, "fib": true, "sum": true,
	"flow-rate": true, "flow-memory": true, "both": true, "workqueue": true, "throttled": true, "starts": true,
	"lock/`coalesce` and `retry`": true}

func TestEveryContenderRunsEachTaskOnceBeforeTheClockStops(t *testing.T) {
	for _, w := range workloads {
		for _, who := range w.contenders {
			for _, c := range w.cells {
				t.Run(w.name+"/"+who.name+"/"+c.label, func(t *testing.T) {
					// More than a queue holds, and a multiple of no number of producers but one.
					c.tasks, c.workers = min(c.tasks/2, 1203), min(c.workers, 64)
					runs := make([]atomic.Int32, 10*c.tasks)
					c.load = &load{then: func(id int64) { runs[id].Add(1) }}
					figure, err := who.run(c)
					if errors.Is(err, errNotInThisBuild) {
						t.Skip("needs -tags", w.tag)
					}
					if err != nil || math.IsNaN(figure) {
						t.Fatalf("got %v, %v", figure, err)
					}
					ignores := ignoreTheLoad[w.name] || ignoreTheLoad[w.name+"/"+who.name]
					for id := range runs {
						if n := runs[id].Load(); n > 1 || n == 0 && id < c.tasks && !ignores {
							t.Fatalf("task %d had run %d times", id, n)
						}
					}
				})
			}
		}
	}
}
