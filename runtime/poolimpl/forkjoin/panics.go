package forkjoin

import (
	"errors"
	"runtime/debug"
	"slices"
	"sync/atomic"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// errReplaced stands for the value of a panic that Go no longer gives to anybody.
var errReplaced = errors.New("a deferred Join raised a fork's panic over this one, whose value is lost; see the stack")

// Panics remembers the panics that a worker has raised for forks. A deferred Join that panics
// replaces a panic which is under way, and recover then returns only the newer one.
//
// The level of a panic is the number of older ones on its goroutine's stack. While it is on the
// stack no other can have that level, so the one that was raised last at a level is the one there.
type Panics struct{ byLevel []*pools.PanicError }

// Note records a panic that the running task's Join or Both may be about to raise. It ignores nil.
func (p *Panics) Note(panicked *pools.PanicError) {
	if panicked != nil && !slices.Contains(p.byLevel, panicked) {
		p.noteAt(panicsOnStack(), panicked)
	}
}

// noteAt records panicked at level, and forgets the higher levels, which have left the stack.
func (p *Panics) noteAt(level int, panicked *pools.PanicError) {
	for len(p.byLevel) <= level {
		p.byLevel = append(p.byLevel, nil)
	}
	p.byLevel = slices.Replace(p.byLevel, level, len(p.byLevel), panicked)
}

func (p *Panics) forgetAll() { p.byLevel = nil }

// Recovered takes the value that recover has returned in a fork/join task, and must be called while the
// task is still on the stack. It returns the panic that the task ends with, or nil if runtime.Goexit ends
// it. It also returns the panics that no Join will see, because a later one has replaced them.
func (p *Panics) Recovered(value any, methods *Methods) (panicked *pools.PanicError, unseen []*pools.PanicError) {
	if value == nil {
		return nil, nil
	}
	// The panic of a fork is wrapped already, and keeps its original stack.
	panicked, _ = value.(*pools.PanicError)
	if panicked == nil {
		panicked = &pools.PanicError{Value: value, Stack: debug.Stack()}
	}
	byJoin, exiting := methods.panicsInTask()
	newest := p.newestLevel(panicked, byJoin)
	for i := 1; i < len(byJoin); i++ {
		// Where the task's own code panics anew, it has most likely recovered the older panic first.
		if byJoin[i-1] {
			unseen = append(unseen, p.replaced(newest-i, byJoin[i]))
		}
	}
	if exiting {
		return nil, append(unseen, panicked)
	}
	// The task's joiner raises it again once the task's own panics have left the stack.
	olderPanics := max(newest+1-len(byJoin), 0)
	p.noteAt(olderPanics, panicked)
	return panicked, unseen
}

// newestLevel returns the level of the newest panic on the stack. A panic that passes up through
// a chain of joins has a known level, so that the whole stack is not read for each of them.
func (p *Panics) newestLevel(panicked *pools.PanicError, byJoin []bool) int {
	level := slices.Index(p.byLevel, panicked)
	raisedAgain := slices.Index(byJoin, true) // how often the task has recovered it and panicked with it anew
	if level < 0 || raisedAgain < 0 {
		return panicsOnStack() - 1
	}
	return level + raisedAgain
}

// replaced returns the panic at level, which a Join has replaced, as far as that is known.
func (p *Panics) replaced(level int, raisedByJoin bool) *pools.PanicError {
	isRecorded := level >= 0 && level < len(p.byLevel) && p.byLevel[level] != nil
	if raisedByJoin && isRecorded {
		return p.byLevel[level]
	}
	return &pools.PanicError{Value: errReplaced, Stack: debug.Stack()}
}

// LoggedPanic is the first panic among the forks of a root that went only to the log. It needs no lock.
type LoggedPanic struct {
	first atomic.Pointer[pools.PanicError]
}

// Note records a panic that has been logged.
func (p *LoggedPanic) Note(panicked *pools.PanicError) { p.first.CompareAndSwap(nil, panicked) }

// CountForRoot follows a root that has ended with err, and prepares p for the next. A root counts at most
// once in the error of Close, so a logged panic counts only if the root has succeeded.
func (p *LoggedPanic) CountForRoot(pool *poolimpl.Lifecycle, err error) {
	panicked := p.first.Load()
	if panicked == nil {
		return
	}
	p.first.Store(nil)
	if err == nil {
		pool.CountLoggedPanic(panicked)
	}
}
