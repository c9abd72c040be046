package poolimpl

import (
	"fmt"
	"runtime/debug"
)

// CallHook calls one of the user's hooks, which the log names as what. A panic in it is recovered and
// logged, unless the spec says to crash.
func (l *Lifecycle) CallHook(what string, call func()) {
	if !l.spec.Crash {
		defer l.report.Recover(what)
	}
	call()
}

// CallAndLog is CallHook, and logs the function's error too.
func (l *Lifecycle) CallAndLog(what string, call func() error) {
	l.CallHook(what, func() {
		if err := call(); err != nil {
			l.report.Failed(what, err)
		}
	})
}

// Repanic panics with the value that recover has returned, unless that is nil. A deferred function
// calls it first if it would otherwise take the panic for runtime.Goexit and wake a waiter, who could
// then end the process cleanly before the crash.
func Repanic(value any) {
	if value != nil {
		panic(value)
	}
}

// CrashOnPanic ends the process, unless what recover has returned is nil, and prints the stack.
// Panicking again here would not do: a joiner could recover that.
func CrashOnPanic(value any) {
	if value != nil {
		message := fmt.Sprintf("%v\n\n%s", value, debug.Stack())
		go func() { panic(message) }()
		select {}
	}
}
