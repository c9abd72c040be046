package poolimpl

import (
	"bytes"
	"reflect"
	"runtime"
	"slices"
	"strconv"
)

// This file finds out which worker, if any, the current goroutine is.
//
// A context cannot tell: a handler may pass context.Background, or give its own context to another
// goroutine. Go has no storage for one goroutine either, and reading a goroutine's id as each worker
// starts would make starting four times as slow. So a worker carries its number as the argument of a
// function at the base of its stack, which costs nothing until somebody asks. A traceback prints that
// argument however deep the stack is, since it leaves out only frames in the middle.
//
// If a traceback does not have the expected form, the goroutine counts as no worker.

// noWorker is a number that no worker has.
const noWorker = 0

// runNumbered calls work. It returns number, so that the compiler keeps that on the stack meanwhile.
//
//go:noinline
func runNumbered(number uintptr, work func()) uintptr {
	work()
	return number
}

// numberedFrame is the address that runtime.Callers gives for a call of runNumbered.
var numberedFrame = func() uintptr {
	var frames [1]uintptr
	runNumbered(noWorker, func() { runtime.Callers(2, frames[:]) })
	return frames[0]
}()

// numberedCall is the text before the number in a traceback.
var numberedCall = []byte("\n" + runtime.FuncForPC(reflect.ValueOf(runNumbered).Pointer()).Name() + "(0x")

// currentWorkerNumber returns the number of the worker that calls it, whatever its pool, or noWorker.
func currentWorkerNumber() uintptr {
	// A traceback costs ten times as much as this list, which rules out most other goroutines.
	var frames [64]uintptr
	depth := runtime.Callers(2, frames[:])
	if depth < len(frames) && !slices.Contains(frames[:depth], numberedFrame) {
		return noWorker
	}
	return numberIn(traceback())
}

// traceback is debug.Stack with a buffer that most stacks fit at the first try.
func traceback() []byte {
	for size := 4096; ; size *= 4 {
		buffer := make([]byte, size)
		if n := runtime.Stack(buffer, false); n < size {
			return buffer[:n]
		}
	}
}

// numberIn returns the first argument of runNumbered in a traceback, or noWorker. Go puts a question
// mark after a value that it is unsure of, which then does not parse.
func numberIn(traceback []byte) uintptr {
	_, arguments, _ := bytes.Cut(traceback, numberedCall)
	digits, _, _ := bytes.Cut(arguments, []byte(","))
	number, err := strconv.ParseUint(string(digits), 16, strconv.IntSize)
	if err != nil {
		return noWorker
	}
	return uintptr(number)
}
