// Package stopwatch records how long tasks wait and run in a pool that has timings: true. It touches
// nothing of the pool.
//
// Only generated code should use it, as with package poolimpl.
package stopwatch
