package poolimpl

import (
	"fmt"
	"runtime/debug"

	"github.com/poolgen/poolgen/runtime/pools"
)

// Unwinding stands for the panic of a task that has not returned, until that is known.
var Unwinding = &pools.PanicError{}

// Resurfaced is Panicked for what recover returns in a fork/join task. That may be nil,
// or the panic of a fork, which is wrapped already and keeps its original stack.
func Resurfaced(value any) *pools.PanicError {
	if wrapped, ok := value.(*pools.PanicError); ok && wrapped != nil {
		return wrapped
	}
	if value == nil {
		return nil
	}
	return &pools.PanicError{Value: value, Stack: debug.Stack()}
}

// Crash ends the process, unless what recover has returned is nil, and prints the stack.
// Panicking again here would not do: a joiner could recover that.
func Crash(value any) {
	if value != nil {
		message := fmt.Sprintf("%v\n\n%s", value, debug.Stack())
		go func() { panic(message) }()
		select {}
	}
}
