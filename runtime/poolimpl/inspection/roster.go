package inspection

import (
	"time"

	"github.com/poolgen/poolgen/runtime/internal/heapwalk"
	"github.com/poolgen/poolgen/runtime/internal/list"
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// RunningTasks has a pool's running tasks, in the order in which they started. The pool's lock guards it.
type RunningTasks[T any] struct{ runs list.List[pools.Run[T]] }

// Entry is a worker's place in a RunningTasks.
type Entry[T any] struct{ node list.Node[pools.Run[T]] }

// Add lists a task that starts now.
func (r *RunningTasks[T]) Add(e *Entry[T], task T) {
	e.node.Value = pools.Run[T]{Task: task, Started: time.Now(), Attempt: 1}
	r.runs.PushLast(&e.node)
}

// Remove undoes Add.
func (r *RunningTasks[T]) Remove(e *Entry[T]) {
	r.runs.Remove(&e.node)
	e.node.Value = pools.Run[T]{}
}

// LockAndAdd is Add for a caller that does not hold mu, and returns the like for Remove.
func (r *RunningTasks[T]) LockAndAdd(mu *poolimpl.Mutex, e *Entry[T], task T) (leave func()) {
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
func (r *RunningTasks[T]) Runs() (runs []pools.Run[T]) {
	for n := r.runs.First; n != nil; n = n.Next {
		runs = append(runs, n.Value)
	}
	return runs
}

// WalkHeap yields in order the indexes of a heap whose n elements have four children each.
func WalkHeap(n int, precedes func(i, j int) bool, yield func(i int) bool) {
	heapwalk.InOrder(n, precedes, yield)
}
