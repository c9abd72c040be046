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
	Raisers []string // raise a fork's panic again, in the task that joins the fork
}

// MethodName returns a method's name as stack traces show it. method is a method expression, such as (*T).M.
func MethodName[F any](method F) string {
	return runtime.FuncForPC(reflect.ValueOf(method).Pointer()).Name()
}

// panicsInTask reads the stack of the innermost task. byJoin has an entry for each panic there, newest
// first: true if a join raised it to pass on a fork's panic. exiting says that runtime.Goexit is under way.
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
