package pools

import (
	"context"

	"github.com/poolgen/poolgen/runtime/internal/hidden"
)

// Item is a task and its result, as a pool's Map, MapUnordered and Stream yield them.
//
// Unless the loop breaks, every task that was taken from the input is yielded exactly once: with its result,
// or with the error of its failure, interruption or refusal. If ctx ends or the pool shuts down, no more input
// is taken, and the last yield is that error with a zero Item.
//
// Map and MapUnordered yield nothing while they wait for their input, or for room in the queue. Stream keeps
// yielding while it waits, and reads ahead by its window. After a break, the tasks that it took and never started
// go to the drop hook, or else to one log line and the error of Close. Stream cannot tell that an unbuffered
// channel is closed without taking from it, so a shutdown just after such an input has ended may still end the
// loop with [ErrShutdown].
type Item[T, R any] struct {
	Index  int // the task's position in the input
	Task   T
	Result R
}

// Group is a set of tasks on one pool that succeed or fail together, in the
// shape of errgroup. Only a pool's Group method makes one. A group keeps no results.
type Group[T any] opaqueGroup[T]

// opaqueGroup keeps an internal package out of the documentation of Group.
type opaqueGroup[T any] hidden.Group[T]

func (g *Group[T]) impl() hidden.Grouper[T] { return hidden.Unwrap((*hidden.Group[T])(g)) }

// Go submits task, and waits for room whatever the pool's policy. It may be
// called from any goroutine. After a failure it does nothing. A task of the pool may call it
// even at the group's limit, which it passes only if none of the group's tasks could end otherwise.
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
