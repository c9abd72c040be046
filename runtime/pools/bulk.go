package pools

import (
	"context"

	"github.com/poolgen/poolgen/runtime/internal/hidden"
)

// Item is a task and its result, as a pool's Map, MapUnordered and Stream yield them.
type Item[T, R any] struct {
	Index  int // the task's position in the input
	Task   T
	Result R
}

// Group is a set of tasks on one pool that succeed or fail together, in the
// shape of errgroup. Only a pool's Group method makes one.
type Group[T any] hidden.Group[T]

func (g *Group[T]) impl() hidden.Grouper[T] { return hidden.Unwrap((*hidden.Group[T])(g)) }

// Go submits task, and waits for room whatever the pool's policy. It may be
// called from any goroutine. After a failure it does nothing.
func (g *Group[T]) Go(task T) { g.impl().Go(task) }

// TryGo is like Go, but never waits. It submits nothing and returns false if the group is at
// its limit, the pool is full or a task has failed.
func (g *Group[T]) TryGo(task T) bool { return g.impl().TryGo(task) }

// Wait blocks until none of the group's tasks is queued or running, and returns
// the first failure, which cancels the others. A task that the pool refused or
// dropped is a failure too. If the group's context ended before the first
// failure, the error also wraps that context's error and its cause.
func (g *Group[T]) Wait() error { return g.impl().Wait() }

// Context returns the context that governs the group's tasks. It ends at the first
// failure, with that as its cause, or when Wait returns.
func (g *Group[T]) Context() context.Context { return g.impl().Context() }

// SetLimit makes Go wait while n of the group's tasks are unfinished, or until the
// group's context ends. A negative n is no limit. Call it before Go.
func (g *Group[T]) SetLimit(n int) { g.impl().SetLimit(n) }

// KeepGoing makes a failure cancel nothing, so that Go still submits tasks and Wait
// returns all the failures joined. Call it before Go.
func (g *Group[T]) KeepGoing() { g.impl().KeepGoing() }
