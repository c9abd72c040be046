//go:build withpools

package contract

import (
	"context"
	"math/rand/v2"
	"runtime"
	"runtime/metrics"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

// timersFiredIn lets fake time pass. Each time.AfterFunc that fires starts a goroutine.
func timersFiredIn(d time.Duration) uint64 {
	created := func() uint64 {
		synctest.Wait()
		sample := []metrics.Sample{{Name: "/sched/goroutines-created:goroutines"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	runtime.GC() // so that its own goroutines exist
	before := created()
	time.Sleep(d)
	return created() - before
}

func liveHeap() int64 {
	synctest.Wait()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// keptSince returns how much the heap has grown. A flow pool may first wait to forget its keys, and
// then keeps some spares, whatever the size of the burst.
func (r *rig) keptSince(before int64) int64 {
	if !r.Flow {
		return liveHeap() - before
	}
	const spares = 1 << 20
	time.Sleep(time.Second)
	runtime.GC() // since a sync.Pool outlasts one collection
	return liveHeap() - before - spares
}

func TestAllocationsOnAWarmArrayPool(t *testing.T) {
	each(t, and(queue(variant.Array), not(allHooks)), fixed(1, 1024), func(r *rig) {
		task := instant(1)
		perTask := func(submit func()) int {
			return int(testing.AllocsPerRun(5, func() {
				for range 100 {
					submit()
				}
				synctest.Wait()
			})) / 100
		}
		request, withValues := tagged("request"), 1
		if r.NoContext {
			withValues = 0
		}
		equal(r.t, "Execute", perTask(func() { _ = r.Execute(background, task) }), 0)
		equal(r.t, "Execute with values", perTask(func() { _ = r.Execute(request, task) }), withValues)
		equal(r.t, "Submit", perTask(func() { _, _ = r.Submit(request, task) }), 1)
	})
}

func TestFinishedAndCancelledTasksAreCollectedWhileThePoolLives(t *testing.T) {
	each(t, all, fixed(1, 9), func(r *rig) {
		r.forgetEvents()
		if forkJoin(r.Variant) {
			// A bubble keeps a timeout's stopped timer for as long as another timer is due before it.
			r.configure(pools.WithKeepAlive(2 * variant.Timeout))
		}
		var watched []weak.Pointer[[1024]byte]
		large := func() (context.Context, Task) {
			value, payload := new([1024]byte), new([1024]byte)
			watched = append(watched, weak.Make(value), weak.Make(payload))
			return context.WithValue(background, tagKey{}, value), Task{Key: 9, Body: func(ctx context.Context) (int, error) {
				ctx.Done()
				return int(payload[0]), nil
			}}
		}
		collected := func() {
			r.t.Helper()
			time.Sleep(time.Nanosecond) // only then does a bubble let go of a timeout's stopped timer
			liveHeap()
			for i, p := range watched {
				check(r.t, p.Value() == nil, "the %s of task %d is still held", [...]string{"ctx", "payload"}[i%2], i/2)
			}
		}
		must(r.t, r.Execute(large()))
		collected()
		_, err := r.Call(large())
		must(r.t, err)
		collected()
		if queues(r.Variant) {
			r.execute(1, 2, 3)
			f, err := r.Submit(large())
			must(r.t, err)
			f.Cancel()
			collected()
			must(r.t, r.Execute(large()))
			r.finish(1, 2, 3)
			collected()
		}
	})
}

// forgetEvents stops the rig from holding on to the contexts that hooks are given.
func (r *rig) forgetEvents() {
	for _, hook := range []string{"before", "after", "drop", "error"} {
		r.on(hook, func(Event) error {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.events = nil
			return nil
		})
	}
}

func TestAQueueGivesBackTheMemoryOfABurst(t *testing.T) {
	const burst = 20_000
	each(t, and(queues, not(queue(variant.Array)), not(outerHooks)), fixed(1, burst), func(r *rig) {
		for _, keys := range []int{1, burst} {
			before := liveHeap()
			r.execute(keys)
			for id := range burst {
				must(r.t, r.Execute(background, instant(id%keys+keys)))
			}
			r.finish(keys)
			kept := r.keptSince(before)
			check(r.t, kept < 8*burst, "%d bytes stay after a burst over %d keys", kept, keys)
		}
	})
}

// A quadratic Cancel would pass this too, in minutes; the benchmarks have its speed.
func TestCancellingInAnyOrderFreesEverySlotAndItsMemory(t *testing.T) {
	const tasks = 20_000
	each(t, and(queues, not(outerHooks)), fixed(1, tasks), func(r *rig) {
		r.execute(0)
		before := liveHeap()
		futures := make([]Future, tasks)
		for i := range futures {
			var err error
			futures[i], err = r.Submit(background, instant(i%100))
			must(r.t, err)
		}
		for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(tasks) {
			check(r.t, futures[i].Cancel(), "task %d could not be cancelled", i)
			futures[i] = nil
		}
		equal(r.t, "queued", r.stats().Queued, 0)
		kept := r.keptSince(before)
		check(r.t, kept < 8*tasks, "%d bytes stay", kept)
	})
}
