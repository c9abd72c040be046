package forkjoin

import (
	"reflect"
	"runtime"
	"slices"
)

// Only the stack tells that a panic has replaced another, or has come during runtime.Goexit.
const (
	panicFunction  = "runtime.gopanic"
	goexitFunction = "runtime.Goexit"
)

// Methods has the names that a fork/join pool's methods have on a stack.
type Methods struct {
	Compute string   // calls the handler
	Both    string   // calls Compute without beginning a task of its own
	Raisers []string // panic with the panic of a fork
}

// MethodName returns the name on a stack of the method that a method expression gives.
func MethodName[F any](method F) string {
	return runtime.FuncForPC(reflect.ValueOf(method).Pointer()).Name()
}

// panicsInTask reads the stack of the innermost task. For each panic on it, newest first, it
// reports whether the pool raised that for a fork. It also reports whether runtime.Goexit is under way.
func (m *Methods) panicsInTask() (byJoin []bool, exiting bool) {
	functions := callersUntil(m.beginsTask)
	for i, function := range functions {
		switch {
		case function == goexitFunction:
			exiting = true
		case function == panicFunction && i+1 < len(functions):
			byJoin = append(byJoin, slices.Contains(m.Raisers, functions[i+1]))
		}
	}
	return byJoin, exiting
}

// beginsTask reports whether the call of callee by caller is the one that begins a task.
func (m *Methods) beginsTask(caller, callee string) bool {
	return callee == m.Compute && caller != m.Both
}

// panicsOnStack returns the number of panics on the goroutine's whole stack.
func panicsOnStack() (panics int) {
	never := func(_, _ string) bool { return false }
	for _, function := range callersUntil(never) {
		if function == panicFunction {
			panics++
		}
	}
	return panics
}

// callersUntil returns the functions on the stack, innermost first, up to the first call for which
// stop holds. It reads little further, since tasks may be nested to any depth.
func callersUntil(stop func(caller, callee string) bool) []string {
	for size := 32; ; size *= 4 {
		counters := make([]uintptr, size)
		count := runtime.Callers(0, counters)
		frames := runtime.CallersFrames(counters[:count])
		var functions []string
		var callee string
		for more := true; more; {
			var frame runtime.Frame
			frame, more = frames.Next()
			if stop(frame.Function, callee) {
				return functions
			}
			functions = append(functions, frame.Function)
			callee = frame.Function
		}
		if count < size {
			return functions
		}
	}
}
