//go:build withpools

package main

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// task is the 16 bytes that every contender moves from a producer to a worker.
type task struct {
	id   int64
	load *load // nil for a tiny task
}

// load is what a task does beyond a nanosecond or two of arithmetic.
type load struct {
	compute, sleep time.Duration
	keys           int64 // how many different keys there are, if not one for each task
	then           func(id int64)
}

// runTask is never inlined, so that it is the same machine code for every contender.
//
//go:noinline
func runTask(t task) {
	// The check keeps the compiler from dropping the work.
	if x := uint64(t.id+1) * 0x9e3779b97f4a7c15; x^x>>32 == 0 {
		panic("only zero hashes to zero")
	}
	if t.load != nil {
		t.load.bear(t.id)
	}
}

func (l *load) bear(id int64) {
	if l.compute > 0 {
		spin(int(float64(l.compute) * spinsPerNanosecond()))
	}
	time.Sleep(l.sleep)
	if l.then != nil {
		l.then(id)
	}
}

func runWithContext(_ context.Context, t task) { runTask(t) }

func answer(t task) int64 {
	runTask(t)
	return t.id
}

// rank is a priority that looks random.
func (t task) rank() uint64 {
	x := uint64(t.id) * 0x9e3779b97f4a7c15
	return (x ^ x>>32) * 0xd6e8feb86659fd93
}

func (t task) key() int64 {
	if t.load == nil || t.load.keys == 0 {
		return t.id
	}
	return t.id % t.load.keys
}

//go:noinline
func spin(n int) {
	x := uint64(1)
	for range n {
		x ^= x << 13
		x ^= x >> 7
		x ^= x << 17
	}
	if x == 0 {
		panic("xorshift never reaches zero")
	}
}

// spinsPerNanosecond is measured once, so every contender does the same number.
var spinsPerNanosecond = sync.OnceValue(func() float64 {
	const spins = 1 << 24
	start := time.Now()
	spin(spins)
	return 1 / nanosEach(start, spins)
})

// gate is a load whose tasks hold their workers until it opens.
type gate struct {
	load
	held atomic.Int64
	open chan struct{}
}

func newGate() *gate {
	g := &gate{open: make(chan struct{})}
	g.then = func(int64) {
		g.held.Add(1)
		<-g.open
	}
	return g
}

// hold occupies n workers of p.
func (g *gate) hold(p pool, n int) error {
	// The ids are negative so that their keys are their own, and skip -1, which hashes to zero.
	err := p.produce(span{-2 - int64(n), -2, &g.load})
	for err == nil && g.held.Load() < int64(n) {
		time.Sleep(time.Millisecond)
	}
	return err
}

// span is the tasks with ids from first up to, but not including, end.
type span struct {
	first, end int64
	load       *load
}

func (c cell) span() span { return span{0, int64(c.tasks), c.load} }

// split divides s into n spans whose lengths differ by at most one.
func (s span) split(n int) []span {
	bound := func(i int) int64 { return s.first + (s.end-s.first)*int64(i)/int64(n) }
	parts := make([]span, n)
	for i := range parts {
		parts[i] = span{bound(i), bound(i + 1), s.load}
	}
	return parts
}
