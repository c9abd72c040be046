package poolimpl

import (
	"errors"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/poolgen/poolgen/runtime/pools"
)

// errReplaced stands for the value of a panic that Go no longer gives to anybody.
var errReplaced = errors.New("a deferred Join raised a fork's panic over this one, whose value is lost; see the stack")

// panicsKept bounds a Panics, since it does not hear of the panics that a task recovers.
const panicsKept = 64

// Panics has the latest panics of forks that a worker's tasks were given, oldest first. A deferred Join
// that panics replaces a panic which is under way, and recover then returns only the newer one.
type Panics struct{ latest []*pools.PanicError }

// Note notes a panic that a Join may be about to raise, if there is one.
func (p *Panics) Note(panicked *pools.PanicError) {
	if panicked == nil {
		return
	}
	p.Forget(panicked)
	if len(p.latest) == panicsKept {
		p.latest = slices.Delete(p.latest, 0, 1)
	}
	p.latest = append(p.latest, panicked)
}

// Forget undoes Note.
func (p *Panics) Forget(panicked *pools.PanicError) {
	p.latest = slices.DeleteFunc(p.latest, func(noted *pools.PanicError) bool { return noted == panicked })
}

func (p *Panics) forgetAll() { p.latest = nil }

// Recovered is given what recover has returned in a fork/join task, while that is still on the stack. It
// returns the panic that the task ends with, or nil if runtime.Goexit ends it, and those that no Join will see.
func (p *Panics) Recovered(value any) (panicked *pools.PanicError, unseen []*pools.PanicError) {
	if value == nil {
		return nil, nil
	}
	// The panic of a fork is wrapped already, and keeps its original stack.
	panicked, _ = value.(*pools.PanicError)
	if panicked == nil {
		panicked = &pools.PanicError{Value: value, Stack: debug.Stack()}
	}
	p.Forget(panicked)
	byJoin, exiting := panicsUnderWay()
	for i := 1; i < len(byJoin); i++ {
		// Where the task's own code panics anew, it has most likely recovered the older panic first.
		if byJoin[i-1] {
			unseen = append(unseen, p.replaced(byJoin[i]))
		}
	}
	if exiting {
		return nil, append(unseen, panicked)
	}
	p.Note(panicked)
	return panicked, unseen
}

// replaced returns the latest panic that a Join has replaced, as far as that is known.
func (p *Panics) replaced(raisedByJoin bool) *pools.PanicError {
	if !raisedByJoin || len(p.latest) == 0 {
		return &pools.PanicError{Value: errReplaced, Stack: debug.Stack()}
	}
	panicked := p.latest[len(p.latest)-1]
	p.Forget(panicked)
	return panicked
}

// panicsUnderWay reads the stack of the innermost task. For each panic on it, newest first, it
// reports whether the pool raised that for a fork. It also reports whether runtime.Goexit is under way.
func panicsUnderWay() (byJoin []bool, exiting bool) {
	functions := callersInTask()
	for i, function := range functions {
		switch {
		case function == "runtime.Goexit":
			exiting = true
		case function == "runtime.gopanic" && i+1 < len(functions):
			byJoin = append(byJoin, raisesForFork(functions[i+1]))
		}
	}
	return byJoin, exiting
}

// callersInTask returns the functions on the stack, innermost first, up to the pool's call of the
// handler. It reads no further, since the tasks beneath may be nested to any depth.
func callersInTask() []string {
	for size := 32; ; size *= 4 {
		counters := make([]uintptr, size)
		count := runtime.Callers(0, counters)
		frames := runtime.CallersFrames(counters[:count])
		var functions []string
		for more := true; more; {
			var frame runtime.Frame
			frame, more = frames.Next()
			if isMethod(frame.Function, "Pool).compute") {
				return functions
			}
			functions = append(functions, frame.Function)
		}
		if count < size {
			return functions
		}
	}
}

func raisesForFork(function string) bool {
	return isMethod(function, "Fork.Join") || isMethod(function, "Scope).split") || isMethod(function, "Scope).joinPlainCall")
}

// isMethod recognises a generated method by the end of its name, to which the generator
// adds underscores if the user has a method of that name.
func isMethod(function, suffix string) bool {
	return strings.HasSuffix(strings.TrimRight(function, "_"), suffix)
}
