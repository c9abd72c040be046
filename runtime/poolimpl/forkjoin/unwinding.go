package forkjoin

import "github.com/poolgen/poolgen/runtime/pools"

// Unwinding is a sentinel that generated code stores as a task's panic before it calls the task, and
// overwrites if the task returns. A deferred function that still finds it knows that the task
// panicked or called runtime.Goexit.
var Unwinding = &pools.PanicError{}
