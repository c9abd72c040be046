package poolimpl

import (
	"time"

	"github.com/poolgen/poolgen/runtime/internal/flow"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Roster has a pool's running tasks, in the order in which they started. The pool's lock guards it.
type Roster[T any] struct{ runs list[pools.Run[T]] }

// Entry is a worker's place in a Roster.
type Entry[T any] struct{ node node[pools.Run[T]] }

// Add lists a task that starts now.
func (r *Roster[T]) Add(e *Entry[T], task T) {
	e.node.value = pools.Run[T]{Task: task, Started: time.Now(), Attempt: 1}
	r.runs.pushLast(&e.node)
}

// Remove undoes Add.
func (r *Roster[T]) Remove(e *Entry[T]) {
	r.runs.remove(&e.node)
	e.node.value = pools.Run[T]{}
}

// Visit is Add for a caller that does not hold mu, and returns the like for Remove.
func (r *Roster[T]) Visit(mu *Mutex, e *Entry[T], task T) (leave func()) {
	mu.Lock()
	defer mu.Unlock()
	r.Add(e, task)
	return func() {
		mu.Lock()
		defer mu.Unlock()
		r.Remove(e)
	}
}

// Runs returns a copy of what is listed.
func (r *Roster[T]) Runs() (runs []pools.Run[T]) {
	for n := r.runs.first; n != nil; n = n.next {
		runs = append(runs, n.value)
	}
	return runs
}

// WalkHeap yields in order the indexes of a heap whose n elements have four children each.
func WalkHeap(n int, precedes func(i, j int) bool, yield func(i int) bool) {
	flow.WalkHeap(n, precedes, yield)
}

// Running is Roster.Runs for a flow pool.
func (f *Flow[T, K, R]) Running() (runs []pools.Run[T]) {
	for n := f.roster.first; n != nil; n = n.next {
		for _, t := range n.value.run.queued.Tasks {
			runs = append(runs, pools.Run[T]{Task: t.Value.task, Started: n.value.started, Attempt: t.Value.runs + 1})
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
func (f *Flow[T, K, R]) Waiting(limit int) (tasks []T) {
	f.base.Lock()
	defer f.base.Unlock()
	if f.tick(); limit > 0 {
		f.queue.Walk(func(t *flow.Task[item[T, K, R], K]) bool {
			tasks = append(tasks, t.Value.task)
			return len(tasks) < limit
		})
	}
	return tasks
}
