// Package inspection lists the running and the waiting tasks of a pool that has inspect: true. Of a pool
// it touches only the lock.
//
// Only generated code should use it, as with package poolimpl.
package inspection
