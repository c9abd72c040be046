//go:build withpools

package contract

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/internal/testmod"
	"github.com/poolgen/poolgen/runtime/pools"
)

// heapNow is liveHeap for a task, which cannot wait for the bubble to rest.
func heapNow() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func bytesAllocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// checkedFork forks a task that returns id, and returns what joins it and checks that.
func (r *rig) checkedFork(s Scope, id int, nested bool) func() {
	task := instant(id)
	if nested {
		task = oldestFirst(2, func(i int) Task { return instant(i * id) })
	}
	join := s.Fork(task)
	return func() {
		if got, err := join(); got != id || err != nil {
			r.t.Errorf("fork %d returned %d, %v", id, got, err)
		}
	}
}

func TestMemoryFollowsTheForksNotYetJoined(t *testing.T) {
	testmod.SkipUnlessSlow(t, "makes 40,000 forks for each order of joining")
	const forks = 40_000 // whose frames take 7 MB
	random := rand.New(rand.NewPCG(1, 2))
	// window keeps some forks in flight, and replaces the one that next picks.
	window := func(size int, nested bool, next func(i int) int) func(*rig, Scope) {
		return func(r *rig, s Scope) {
			joins := make([]func(), size)
			for i := range forks {
				slot := i
				if i >= size {
					slot = next(i) % size
					joins[slot]()
				}
				joins[slot] = r.checkedFork(s, i, nested)
			}
		}
	}
	// burst makes all its forks at once, and joins them in the order that arrange gives.
	burst := func(arrange func([]func())) func(*rig, Scope) {
		return func(r *rig, s Scope) {
			joins := make([]func(), forks)
			for i := range joins {
				joins[i] = r.checkedFork(s, i, false)
			}
			arrange(joins)
			for _, join := range joins[:forks-10] {
				join()
			}
		}
	}
	for name, work := range map[string]func(*rig, Scope){
		"a sliding window":       window(8, false, func(i int) int { return i }),
		"a window of subtrees":   window(8, true, func(i int) int { return i }),
		"a random window":        window(200, false, func(int) int { return random.IntN(200) }),
		"a burst, oldest first":  burst(func([]func()) {}),
		"a burst, newest first":  burst(slices.Reverse),
		"a burst, in some order": burst(func(j []func()) { random.Shuffle(len(j), func(a, b int) { j[a], j[b] = j[b], j[a] }) }),
	} {
		t.Run(name, func(t *testing.T) {
			for _, workers := range []int{1, 4} {
				eachOf(t, oneForker(), fixed(workers, 1), func(r *rig) {
					grew, err := r.Call(background, split(func(s Scope) (int, error) {
						oldest := r.checkedFork(s, -1, false)
						defer oldest()
						before := heapNow()
						work(r, s)
						return int(heapNow() - before), nil
					}))
					check(r.t, grew < 2_000_000 && err == nil, "on %d workers the heap grew by %d bytes, with the error %v", workers, grew, err)
				})
			}
		})
	}
}

func TestWorkersCostTheSameEachHoweverManyThereAre(t *testing.T) {
	for name, use := range map[string]func(t *testing.T, workers int) uint64{
		"closing": func(t *testing.T, workers int) (used uint64) {
			eachOf(t, oneForker(), fixed(workers, 1), func(r *rig) {
				equal(r.t, "started", r.Prestart(), workers)
				r.stats()
				used = bytesAllocatedBy(func() { must(r.t, r.Close()) })
			})
			return used
		},
		"blocking": func(t *testing.T, workers int) (used uint64) {
			eachOf(t, oneForker(), fixed(2, 1), func(r *rig) {
				blocker := split(func(s Scope) (int, error) {
					s.Block(func() { time.Sleep(time.Second) })
					return 1, nil
				})
				used = bytesAllocatedBy(func() {
					f := r.keep(r.Submit(background, oldestFirst(workers, func(int) Task { return blocker })))
					time.Sleep(time.Second)
					r.outcome(f, workers, nil)
				})
			})
			return used
		},
	} {
		t.Run(name, func(t *testing.T) {
			few, many := use(t, 200), use(t, 2000)
			if many > 13*few+200_000 {
				t.Errorf("200 workers allocate %d bytes, and 2,000 allocate %d", few, many)
			}
		})
	}
}

func TestTheIdleWorkersOfAForkJoinPoolLeaveAfterAMinute(t *testing.T) {
	eachOf(t, forkers(), fixed(3, 1), func(r *rig) {
		r.Prestart()
		f := r.root(func(s Scope) (int, error) { return r.forking(0, r.task(2)).Split(s) })
		time.Sleep(time.Minute - time.Nanosecond)
		equal(r.t, "workers just before", r.stats().Workers, 3)
		time.Sleep(time.Nanosecond)
		equal(r.t, "workers after a minute", r.stats().Workers, 1)
		r.finish(0)
		r.running(1, 2) // a fork starts a worker again
		r.finish(1, 2)
		r.outcome(f, 10, nil)
		r.configure(pools.WithKeepAlive(time.Second))
		time.Sleep(time.Second)
		equal(r.t, "workers in the end", r.stats().Workers, 0)
		r.outcome(r.keep(r.Submit(background, fib(8))), 21, nil)
		must(r.t, r.Close())
		equal(r.t, "timers after termination", timersFiredIn(time.Hour), 0)
	})
}

func TestAForkJoinPoolThatNobodyClosesIsCollected(t *testing.T) {
	eachSubject(t, subjects(and(forkJoin, outerHooks)), func(t *testing.T, subject Subject) {
		synctest.Test(t, func(t *testing.T) {
			probe := &variant.Probe{On: func(Event) error { return nil }}
			receiver := weak.Make(probe)
			pool, err := subject.New(probe, nil)
			if err != nil {
				t.Fatal(err)
			}
			if _, err := pool.Call(background, fib(8)); err != nil {
				t.Fatal(err)
			}
			time.Sleep(2 * time.Minute)
			runtime.GC() // since a sync.Pool outlasts one collection
			liveHeap()
			if receiver.Value() != nil {
				t.Error("the pool is still held")
			}
		})
	})
}
