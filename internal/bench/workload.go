//go:build withpools

package main

import (
	"fmt"
	"slices"
	"strings"
)

var workloads = []workload{
	tiny, crowd, compute, sleepers, futures, roundTrip, nested, starts, batches, queueKinds, contexts, timings, depth,
	queuedMemory, idleMemory, timers, timerMemory, lateness, fibonacci, summing, both,
	onlyRetry, flowDepth, flowMemory, flowRate, reconciling, batching, limiting, throttled, lockTime,
}

// workload is one kind of work, and all who compete at it. Less is always better.
type workload struct {
	name  string
	unit  string
	cells []cell
	// contenders starts with the one to which the others are compared.
	contenders []contender
	// mostRounds limits a slow workload, if it is set.
	mostRounds int
	// tooSlowToCompare names a contender that a comparison of two commits leaves out, if it is set.
	tooSlowToCompare string
	// onlyByName keeps it out of a comparison unless -workloads names it, since some commits never finish it.
	onlyByName bool
	// tag is a build tag that it needs and that would disturb the other workloads, if it is set.
	tag string
	// calculated are more columns, which follow from the median of the first cell.
	calculated []calculation
}

type calculation struct {
	label string
	from  func(median float64) float64
}

// cell is the shape of one run. A workload sets the fields that it needs.
type cell struct {
	label                     string
	tasks, producers, workers int
	load                      *load
	quantile                  float64
}

// sixCells has 1, 4 and 64 producers on 2 and on 64 workers.
func sixCells(tasks int) (cells []cell) {
	for _, workers := range []int{2, 64} {
		for _, producers := range []int{1, 4, 64} {
			cells = append(cells, cell{label: fmt.Sprintf("P%d W%d", producers, workers), tasks: tasks, producers: producers, workers: workers})
		}
	}
	return cells
}

// contender is one way to do a workload. A run returns one figure.
type contender struct {
	name string
	run  func(cell) (float64, error)
}

func workloadNames(known []workload) string {
	var names []string
	for _, w := range known {
		names = append(names, w.name)
	}
	return strings.Join(names, ",")
}

// selectWorkloads returns the known workloads in a comma-separated list of names.
func selectWorkloads(known []workload, names string) ([]workload, error) {
	var selected []workload
	for name := range strings.SplitSeq(names, ",") {
		name = strings.TrimSpace(name)
		i := slices.IndexFunc(known, func(w workload) bool { return w.name == name })
		if i < 0 {
			return nil, fmt.Errorf("unknown workload %q: choose from %s", name, workloadNames(known))
		}
		selected = append(selected, known[i])
	}
	return selected, nil
}
