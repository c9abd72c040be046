package poolimpl

import (
	"fmt"
	"runtime/debug"

	"github.com/poolgen/poolgen/runtime/pools"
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

// CatchPanic returns a panic in call as an error, unless the spec says to crash.
func (l *Lifecycle) CatchPanic(call func()) (err error) {
	if !l.spec.Crash {
		defer func() {
			if value := recover(); value != nil {
				err = NewPanicError(value)
			}
		}()
	}
	call()
	return nil
}

// CallAfterHook gives the after hook the error of a run, which may be nil. If the hook panics or calls
// runtime.Goexit, that is added to outcome.
func (l *Lifecycle) CallAfterHook(outcome *Failure, hook func(err error)) {
	original := *outcome
	// After runtime.Goexit nothing below the call runs, so that outcome is set beforehand.
	outcome.Err = JoinErrors(original.Err, pools.ErrGoexit)
	outcome.HookFailed = true
	panicked := l.CatchPanic(func() { hook(original.Err) })
	if panicked == nil {
		*outcome = original
		return
	}
	outcome.Err = JoinErrors(original.Err, panicked)
	outcome.Panicked = true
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
