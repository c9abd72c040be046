package poolotel

import (
	"runtime"
	"strings"
)

// unwindingBefore reports whether the calling after hook runs because the before hook panicked
// or called runtime.Goexit.
//
// The context cannot tell. A task that a handler submits has the values of that handler's run,
// so if its before hook fails, its after hook sees just what the submitter's will. But a pool
// defers the after hook, which therefore runs on top of the frames that failed, and it calls
// its hooks through its methods before and after.
func unwindingBefore() bool {
	callers := make([]uintptr, 64)
	n := runtime.Callers(0, callers)
	for ; n == len(callers); n = runtime.Callers(0, callers) {
		callers = make([]uintptr, 2*n)
	}

	inAfter := make(map[string]bool) // by receiver
	frames := runtime.CallersFrames(callers[:n])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if receiver, ok := strings.CutSuffix(frame.Function, ").after"); ok {
			inAfter[receiver] = true
		} else if receiver, ok := strings.CutSuffix(frame.Function, ").before"); ok && inAfter[receiver] {
			return true
		}
	}
	return false
}
