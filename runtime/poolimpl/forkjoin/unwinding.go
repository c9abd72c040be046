package forkjoin

import "github.com/poolgen/poolgen/runtime/pools"

// Unwinding stands for the panic of a task that has not returned, until that is known.
var Unwinding = &pools.PanicError{}
