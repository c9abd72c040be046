package poolimpl

import (
	"fmt"
	"runtime/debug"

	"github.com/poolgen/poolgen/runtime/pools"
)

// Unwinding stands for the panic of a task that has not returned, until that is known.
var Unwinding = &pools.PanicError{}

// CountLoggedPanic makes Close count a root that has succeeded, though a panic among its forks reached only the log.
func (l *Life) CountLoggedPanic(panicked *pools.PanicError) { l.losses.addFinal(taskFailed, panicked) }

// Crash ends the process, unless what recover has returned is nil, and prints the stack.
// Panicking again here would not do: a joiner could recover that.
func Crash(value any) {
	if value != nil {
		message := fmt.Sprintf("%v\n\n%s", value, debug.Stack())
		go func() { panic(message) }()
		select {}
	}
}
