package main

import "sync/atomic"

// task is the 16 bytes that every contender moves from a producer to a worker.
type task struct {
	id    int64
	tally *tally
}

// tally counts the runs of each task, for tests. A timed run has none: workers that
// write to shared memory would measure that memory as much as their pool.
type tally struct{ runs []atomic.Int32 }

// done ends every handler.
func (t task) done() {
	if t.tally != nil {
		t.tally.runs[t.id].Add(1)
	}
}

// span is the tasks with ids from first up to, but not including, end.
type span struct {
	first, end int64
	tally      *tally
}

// split divides s into n spans whose lengths differ by at most one.
func (s span) split(n int) []span {
	bound := func(i int) int64 { return s.first + (s.end-s.first)*int64(i)/int64(n) }
	parts := make([]span, n)
	for i := range parts {
		parts[i] = span{bound(i), bound(i + 1), s.tally}
	}
	return parts
}
