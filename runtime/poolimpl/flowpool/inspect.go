package flowpool

import (
	"time"

	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Running is RunningTasks.Runs for a flow pool.
func (f *Dispatcher[T, K, R]) Running() (runs []pools.Run[T]) {
	for n := f.roster.First; n != nil; n = n.Next {
		for _, t := range n.Value.run.queued.Tasks {
			runs = append(runs, pools.Run[T]{Task: t.Value.task, Started: n.Value.started, Attempt: t.Value.runs + 1})
		}
	}
	return runs
}

// listing is the place of a run in a flow pool's roster.
type listing[T, K, R any] struct {
	run     *Run[T, K, R]
	started time.Time
}

// Waiting returns up to limit queued tasks.
func (f *Dispatcher[T, K, R]) Waiting(limit int) (tasks []T) {
	f.base.Lock()
	defer f.base.Unlock()
	if f.tick(); limit > 0 {
		f.queue.Walk(func(t *flowqueue.Task[item[T, K, R], K]) bool {
			tasks = append(tasks, t.Value.task)
			return len(tasks) < limit
		})
	}
	return tasks
}
