package forkjoin

import "github.com/poolgen/poolgen/runtime/pools"

// Unwinding is a placeholder for a task's panic, which is set before the task is called. A deferred
// function that still finds it knows that the task did not return.
var Unwinding = &pools.PanicError{}
