package poolimpl

import (
	"runtime"
	"testing"
)

const someWorker uintptr = 0x2af

func wantWorkerNumber(t *testing.T, where string, got, want uintptr) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got the number %#x, want %#x", where, got, want)
	}
}

// numberAtDepth asks for the worker's number beneath so many more frames.
//
//go:noinline
func numberAtDepth(frames int) uintptr {
	if frames == 0 {
		return currentWorkerNumber()
	}
	return numberAtDepth(frames - 1)
}

// stackDepths covers the end of the list of callers, and the depth at which a traceback begins to
// leave out frames.
func stackDepths() []int {
	depths := []int{1000, 50_000}
	for depth := range 130 {
		depths = append(depths, depth)
	}
	return depths
}

func TestAWorkerFindsItsNumberAtAnyDepth(t *testing.T) {
	for _, depth := range stackDepths() {
		runNumbered(someWorker, func() {
			if got := numberAtDepth(depth); got != someWorker {
				t.Errorf("at depth %d, got the number %#x", depth, got)
			}
		})
	}
}

func TestAnotherGoroutineHasNoNumberAtAnyDepth(t *testing.T) {
	for _, depth := range stackDepths() {
		if got := numberAtDepth(depth); got != noWorker {
			t.Errorf("at depth %d, got the number %#x", depth, got)
		}
	}
}

func TestEveryNumberSurvivesATraceback(t *testing.T) {
	for _, number := range []uintptr{1, 9, 10, 0xff, 1 << 31, ^uintptr(0)} {
		runNumbered(number, func() { wantWorkerNumber(t, "on a worker", currentWorkerNumber(), number) })
	}
}

func TestAGoroutineThatAWorkerStartsHasNoNumber(t *testing.T) {
	runNumbered(someWorker, func() {
		for _, depth := range []int{0, 1000} {
			got := make(chan uintptr)
			go func() { got <- numberAtDepth(depth) }()
			wantWorkerNumber(t, "on the new goroutine", <-got, noWorker)
		}
	})
}

func TestWorkersThatRunTogetherEachFindTheirOwnNumber(t *testing.T) {
	runNumbered(someWorker, func() {
		got := make(chan uintptr)
		go runNumbered(someWorker+1, func() { got <- currentWorkerNumber() })
		wantWorkerNumber(t, "on the second worker", <-got, someWorker+1)
		wantWorkerNumber(t, "on the first worker", currentWorkerNumber(), someWorker)
	})
}

func TestAWorkerFindsItsNumberWhileItsStackUnwinds(t *testing.T) {
	for name, unwind := range map[string]func(){
		"panic":  func() { panic("planned") },
		"Goexit": runtime.Goexit,
	} {
		for _, depth := range []int{0, 1000} {
			got := make(chan uintptr)
			go runNumbered(someWorker, func() {
				defer func() { _ = recover() }()
				defer func() { got <- numberAtDepth(depth) }()
				unwind()
			})
			wantWorkerNumber(t, "during "+name, <-got, someWorker)
		}
	}
}

func TestOnlyAWellFormedTracebackGivesANumber(t *testing.T) {
	const header = "goroutine 7 [running]:"
	call := header + string(numberedCall)
	wantWorkerNumber(t, "well formed", numberIn([]byte(call+"2af, 0xc000012345)\n")), someWorker)
	for name, text := range map[string]string{
		"empty":                   "",
		"without the frame":       header + "\nmain.work(0x2af, 0xc000012345)\n",
		"another package's frame": header + "\nexample.com/" + string(numberedCall[1:]) + "2af, 0xc000012345)\n",
		"cut before the number":   call,
		"without digits":          call + ", 0xc000012345)\n",
		"an unsure value":         call + "2af?, 0xc000012345?)\n",
		"not hexadecimal":         call + "2ag, 0xc000012345)\n",
		"too large":               call + "10000000000000000, 0xc000012345)\n",
		"only one argument":       call + "2af)\n",
	} {
		wantWorkerNumber(t, name, numberIn([]byte(text)), noWorker)
	}
}
