package main

import (
	"fmt"
	"sync/atomic"
	"testing"
)

func TestEveryContenderRunsEachTaskOnce(t *testing.T) {
	// More than any queue holds, and a multiple of no number of producers but one.
	const tasks = 5003
	for _, w := range workloads {
		for _, who := range w.contenders {
			for _, c := range w.cells {
				t.Run(fmt.Sprintf("%s/%s/%v", w.name, who.name, c), func(t *testing.T) {
					counted := &tally{make([]atomic.Int32, tasks)}
					if _, err := timeRun(who, c, span{0, tasks, counted}); err != nil {
						t.Fatal(err)
					}
					for id := range counted.runs {
						if runs := counted.runs[id].Load(); runs != 1 {
							t.Fatalf("task %d had run %d times when the clock stopped", id, runs)
						}
					}
				})
			}
		}
	}
}
