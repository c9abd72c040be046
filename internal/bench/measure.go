//go:build withpools

package main

import (
	"cmp"
	"fmt"
	"runtime"
	"time"
)

// result is what was measured of a workload.
type result struct {
	workload
	rounds  int
	samples [][]samples // by contender and then by cell
}

// measure runs w for the given number of rounds, after one that warms up the process.
func measure(w workload, rounds int) (result, error) {
	r := result{w, min(rounds, cmp.Or(w.mostRounds, rounds)), make([][]samples, len(w.contenders))}
	for i := range r.samples {
		r.samples[i] = make([]samples, len(w.cells))
	}
	for round := range 1 + r.rounds {
		for column, c := range w.cells {
			for turn := range w.contenders {
				// The order rotates, so that no contender always goes first.
				i := (round + turn) % len(w.contenders)
				runtime.GC() // nobody pays for another's garbage
				figure, err := w.contenders[i].run(c)
				if err != nil {
					return r, fmt.Errorf("%s, %s, %s: %w", w.name, w.contenders[i].name, c.label, err)
				}
				if round > 0 {
					r.samples[i][column] = append(r.samples[i][column], figure)
				}
			}
		}
	}
	return r, nil
}

// nanosEach returns the nanoseconds since start, for each of n tasks.
func nanosEach(start time.Time, n int) float64 { return float64(time.Since(start)) / float64(n) }
