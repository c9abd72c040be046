package inspection

import (
	"slices"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/heapwalk"
	"github.com/poolgen/poolgen/runtime/internal/list"
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// RunningTasks has a pool's running tasks, in the order in which they started. The pool's lock guards it.
type RunningTasks[T any] struct{ runs list.List[pools.Run[T]] }

// Entry is a task's place in a RunningTasks. A worker reuses one, so that listing a task allocates nothing.
type Entry[T any] struct{ node list.Node[pools.Run[T]] }

// Add lists a task that starts now.
func (r *RunningTasks[T]) Add(e *Entry[T], task T) {
	e.node.Value = pools.Run[T]{Task: task, Started: time.Now(), Attempt: 1}
	r.runs.PushLast(&e.node)
}

// Remove takes a task that has ended off the list, and lets go of it.
func (r *RunningTasks[T]) Remove(e *Entry[T]) {
	r.runs.Remove(&e.node)
	e.node.Value = pools.Run[T]{}
}

// LockAndAdd lists a task for a caller that does not hold mu. The function that it returns takes mu
// again and removes the task.
func (r *RunningTasks[T]) LockAndAdd(mu *poolimpl.Mutex, e *Entry[T], task T) (remove func()) {
	mu.Lock()
	defer mu.Unlock()
	r.Add(e, task)
	return func() {
		mu.Lock()
		defer mu.Unlock()
		r.Remove(e)
	}
}

// All yields the running tasks, the longest-running first.
func (r *RunningTasks[T]) All(yield func(pools.Run[T]) bool) {
	for n := r.runs.First; n != nil; n = n.Next {
		if !yield(n.Value) {
			return
		}
	}
}

// Runs returns the running tasks in a new slice, the longest-running first.
func (r *RunningTasks[T]) Runs() []pools.Run[T] { return slices.Collect(r.All) }

// WalkHeap yields in order the indexes of a heap whose n elements have four children each.
func WalkHeap(n int, precedes func(i, j int) bool, yield func(i int) bool) {
	heapwalk.InOrder(n, precedes, yield)
}
