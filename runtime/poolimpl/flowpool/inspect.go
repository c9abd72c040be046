package flowpool

import (
	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Running returns the tasks that workers have taken, the longest-running first. It runs under the lock.
func (f *Dispatcher[T, K, R]) Running() (runs []pools.Run[T]) {
	for run := range f.activeRuns.All {
		for _, t := range run.Task.queued.Tasks {
			runs = append(runs, pools.Run[T]{Task: t.Value.task, Started: run.Started, Attempt: t.Value.failedRuns() + 1})
		}
	}
	return runs
}

// Waiting returns up to limit queued tasks.
func (f *Dispatcher[T, K, R]) Waiting(limit int) (tasks []T) {
	f.base.Lock()
	defer f.base.Unlock()
	f.advanceIfNeeded()
	if limit > 0 {
		f.queue.Walk(func(t *flowqueue.Task[item[T, K, R], K]) bool {
			tasks = append(tasks, t.Value.task)
			return len(tasks) < limit
		})
	}
	return tasks
}
