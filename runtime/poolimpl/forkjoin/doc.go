// Package forkjoin has the workers of a fork/join pool, and brings forks and thieves together. It takes
// the place of the core's workers, and counts them in the pool's ctl. The deque itself is in generated code.
//
// Only generated code should use it, as with package poolimpl.
package forkjoin
