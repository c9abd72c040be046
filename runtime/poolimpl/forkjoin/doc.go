// Package forkjoin has the workers of a fork/join pool, and brings forks and thieves together. It replaces
// the core's set of workers, and owns their counts in the pool's control word and the memory of their
// deques. The operations on a deque are in generated code. Of the pool it touches only the Lifecycle.
//
// A root is a task that was submitted to the pool, and a fork is one that another task made. A fork is
// on offer while it is in its owner's deque, where another worker, the thief, may steal it. A place is
// the right to be one of the busy workers, of which the pool has Size.
//
// Only generated code should use it, as with package poolimpl.
package forkjoin
