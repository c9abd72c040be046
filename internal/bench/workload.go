package main

import (
	"fmt"
	"slices"
	"strings"
)

var workloads = []workload{tiny}

// workload is one kind of work, and all who compete at it.
type workload struct {
	name  string
	about string
	tasks int // in one run
	cells []cell
	// contenders starts with the generated pool, to which the others are compared.
	contenders []contender
}

// cell is the shape of one run.
type cell struct{ producers, workers int }

func (c cell) String() string { return fmt.Sprintf("P%d W%d", c.producers, c.workers) }

var sixCells = []cell{{1, 2}, {4, 2}, {64, 2}, {1, 64}, {4, 64}, {64, 64}}

// contender is one way to do a workload's tasks.
type contender struct {
	name string
	// start makes a pool and starts its workers. It is not timed.
	start func(workers int) (pool, error)
}

// pool is a contender that is ready for one run.
type pool interface {
	// produce submits one producer's tasks, and is called by all producers at once.
	// The loop is the contender's own, so that no task pays for an interface call.
	produce(span) error
	// finish returns once the last task has, and releases the pool.
	finish() error
}

func workloadNames() string {
	var names []string
	for _, w := range workloads {
		names = append(names, w.name)
	}
	return strings.Join(names, ",")
}

// selectWorkloads returns the workloads in a comma-separated list of names.
func selectWorkloads(names string) ([]workload, error) {
	var selected []workload
	for name := range strings.SplitSeq(names, ",") {
		name = strings.TrimSpace(name)
		i := slices.IndexFunc(workloads, func(w workload) bool { return w.name == name })
		if i < 0 {
			return nil, fmt.Errorf("unknown workload %q: choose from %s", name, workloadNames())
		}
		selected = append(selected, workloads[i])
	}
	return selected, nil
}
