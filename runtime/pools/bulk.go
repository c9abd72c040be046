package pools

import "github.com/poolgen/poolgen/runtime/internal/hidden"

// Item is a task and its result, as a pool's Map yields them.
type Item[T, R any] struct {
	Index  int // of the task in the input
	Task   T
	Result R
}

// Group is a set of tasks on one pool that succeed or fail together, in the
// shape of errgroup. Only a pool's Group method makes one.
type Group[T any] hidden.Group[T]

// Go submits task, and waits for room whatever the pool's policy. It may be
// called from any goroutine. After a failure it does nothing.
func (g *Group[T]) Go(task T) { hidden.Unwrap((*hidden.Group[T])(g)).Go(task) }

// Wait blocks until none of the group's tasks is queued or running, and returns
// the first failure, which cancels the others. A task that the pool refused or
// dropped is a failure too.
func (g *Group[T]) Wait() error { return hidden.Unwrap((*hidden.Group[T])(g)).Wait() }
