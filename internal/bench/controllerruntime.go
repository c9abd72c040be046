//go:build withpools && controllerruntime

package main

import (
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
)

// startPriorityQueue has the worker loop of controller-runtime's controllers. A queue without a name has no metrics.
//
// This queue drops what it holds when it shuts down, so each worker is ended by a negative key instead.
// Those keys are added last, and the queue keeps the order of arrival within a priority.
func startPriorityQueue(workers, _ int) (pool, error) {
	queue := priorityqueue.New("", func(o *priorityqueue.Opts[int64]) { o.RateLimiter = newBackOff() })
	var running sync.WaitGroup
	for range workers {
		running.Go(func() {
			for {
				key, priority, closed := queue.GetWithPriority()
				if closed || key < 0 {
					return
				}
				if err := reconcile(key); err != nil {
					queue.AddWithOpts(priorityqueue.AddOpts{RateLimited: true, Priority: new(priority)}, key)
				} else {
					queue.Forget(key)
				}
				queue.Done(key)
			}
		})
	}
	return pool{func(s span) error {
		for id := s.first; id < s.end; id++ {
			queue.Add(id % manyKeys)
		}
		return nil
	}, infallibly(func() {
		for worker := range int64(workers) {
			queue.Add(-1 - worker)
		}
		running.Wait()
		queue.ShutDown()
	})}, nil
}
