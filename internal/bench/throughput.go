//go:build withpools

package main

import (
	"errors"
	"sync"
	"time"
)

// slots is the capacity of every queue that has one, unless a workload needs more.
const slots = 1024

// pool is a contender that is ready for one run.
type pool struct {
	// produce submits one producer's tasks, and is called by all producers at once.
	// The loop is the contender's own, so that no task pays for an indirect call.
	produce func(span) error
	// finish returns once the last task has, and releases the pool.
	finish func() error
}

// starter makes a pool with that many workers and, if it has a bounded queue, slots.
type starter func(workers, slots int) (pool, error)

// throughput measures the time from making a pool until its last task has finished
// and it has closed, for each task.
func throughput(name string, start starter) contender {
	return contender{name, func(c cell) (float64, error) {
		began := time.Now()
		p, err := start(c.workers, slots)
		if err != nil {
			return 0, err
		}
		var producers sync.WaitGroup
		errs := make([]error, c.producers)
		for i, part := range c.span().split(c.producers) {
			producers.Go(func() { errs[i] = p.produce(part) })
		}
		producers.Wait()
		err = p.finish()
		return nanosEach(began, c.tasks), errors.Join(errors.Join(errs...), err)
	}}
}
