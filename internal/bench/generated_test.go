//go:build withpools

package main

import (
	"context"
	"runtime"
	"testing"
	"unsafe"

	"github.com/poolgen/poolgen/runtime/pools"
)

func newTestPool(t *testing.T, opts ...pools.Option) *arrayPool {
	t.Helper()
	p, err := newArrayPool(opts...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := p.Close(); err != nil {
			t.Error(err)
		}
	})
	return p
}

func TestATaskIsAsDescribed(t *testing.T) {
	if size := unsafe.Sizeof(task{}); size != 16 && unsafe.Sizeof(uintptr(0)) == 8 {
		t.Errorf("a task has %d bytes, want 16", size)
	}
}

func TestExecuteAllocatesNothing(t *testing.T) {
	for name, ctx := range map[string]context.Context{"Background": context.Background(), "cancellable": t.Context()} {
		t.Run(name, func(t *testing.T) {
			p := newTestPool(t)
			p.Prestart()
			// AllocsPerRun rounds down, so a run is a whole burst: an allocation in one call
			// of many still shows. The burst fits the queue, since waiting may allocate.
			allocations := testing.AllocsPerRun(50, func() {
				for id := range int64(slots) {
					if err := p.Execute(ctx, task{id: id}); err != nil {
						t.Fatal(err)
					}
				}
				for stats := p.Stats(); stats.Completed < stats.Accepted; stats = p.Stats() {
					runtime.Gosched() // WaitIdle would allocate
				}
			})
			if allocations != 0 {
				t.Errorf("%d calls of Execute allocate %v times", slots, allocations)
			}
		})
	}
}

func TestAForkAllocatesNothing(t *testing.T) {
	p, err := newFibPool(pools.WithWorkers(2, 2))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = p.Close() }()
	// The root has a future, and a caller that waits for it. There are 10,945 forks.
	if allocations := testing.AllocsPerRun(10, func() { _, _ = p.Call(t.Context(), 20) }); allocations > 5 {
		t.Errorf("a call allocates %v times", allocations)
	}
}

func TestRecordingTimingsAllocatesNothing(t *testing.T) {
	p, err := newTimedPool(pools.WithWorkers(1, 1))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = p.Close() }()
	// A run may allocate once, to wait.
	allocations := testing.AllocsPerRun(10, func() {
		for id := range int64(slots) {
			_ = p.Execute(background, task{id: id})
		}
		_ = p.WaitIdle(background)
	})
	if recorded := p.Stats().Timings.Run.Count; allocations > 1 || recorded != 11*slots {
		t.Errorf("%d tasks allocate %v times, and %d of 11 runs of them are recorded", slots, allocations, recorded)
	}
}
