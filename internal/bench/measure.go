package main

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"
)

// row is what was measured in one cell.
type row struct {
	cell    cell
	samples []samples // in the order of the workload's contenders
}

// measure runs w for the given number of rounds, after one that warms up the process.
func measure(w workload, rounds int) ([]row, error) {
	rows := make([]row, len(w.cells))
	for i, c := range w.cells {
		rows[i] = row{c, make([]samples, len(w.contenders))}
	}
	for round := range 1 + rounds {
		for _, r := range rows {
			for turn := range w.contenders {
				// The order rotates, so that no contender always goes first.
				i := (round + turn) % len(w.contenders)
				runtime.GC() // nobody pays for another's garbage
				elapsed, err := timeRun(w.contenders[i], r.cell, span{end: int64(w.tasks)})
				if err != nil {
					return nil, fmt.Errorf("%s, %s, %v: %w", w.name, w.contenders[i].name, r.cell, err)
				}
				if round > 0 {
					r.samples[i] = append(r.samples[i], float64(elapsed.Nanoseconds())/float64(w.tasks))
				}
			}
		}
	}
	return rows, nil
}

// timeRun returns the time from the release of the producers until the last task
// has finished and the pool has closed.
func timeRun(who contender, c cell, tasks span) (time.Duration, error) {
	p, err := who.start(c.workers)
	if err != nil {
		return 0, err
	}
	var ready, producers sync.WaitGroup
	release, errs := make(chan struct{}), make([]error, c.producers)
	for i, part := range tasks.split(c.producers) {
		ready.Add(1)
		producers.Go(func() {
			ready.Done()
			<-release
			errs[i] = p.produce(part)
		})
	}
	ready.Wait()

	start := time.Now()
	close(release)
	producers.Wait()
	err = p.finish()
	elapsed := time.Since(start)
	return elapsed, errors.Join(errors.Join(errs...), err)
}
