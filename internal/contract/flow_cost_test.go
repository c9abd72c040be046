//go:build withpools

package contract

import (
	"context"
	"runtime"
	"runtime/metrics"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unsafe"
	"weak"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

// goroutinesCreated also counts the rings of a timer, since each gets a goroutine.
func goroutinesCreated() uint64 {
	sample := []metrics.Sample{{Name: "/sched/goroutines-created:goroutines"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// wakeUpsIn returns how often a timer rings in a span of time.
func wakeUpsIn(span time.Duration) uint64 {
	runtime.GC() // which starts the collector's own goroutines
	synctest.Wait()
	before := goroutinesCreated()
	time.Sleep(span)
	synctest.Wait()
	return goroutinesCreated() - before
}

func liveBytes() int64 {
	runtime.GC()
	runtime.GC() // since a sync.Pool keeps its items for one collection
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestExecuteAllocatesNothing(t *testing.T) {
	type lean interface {
		Execute(context.Context, int) error
		Close() error
	}
	for name, build := range map[string]func() (lean, error){
		"keys, rates, weight and retry": func() (lean, error) { return flowpools.NewLeanPool() },
		"batches":                       func() (lean, error) { return flowpools.NewLeanBatchPool() },
	} {
		bubble(t, name, func(t *testing.T) {
			p, err := build()
			must(t, err)
			ctx, before := withValue("mine"), flowpools.Counted.Load()
			allocations := testing.AllocsPerRun(100, func() {
				for i := range 32 {
					must(t, p.Execute(ctx, i%8))
				}
				synctest.Wait()
			})
			must(t, p.Close())
			equal(t, "allocations", allocations, 0)
			equal(t, "runs", flowpools.Counted.Load()-before, 101*32)
		})
	}
}

func TestWaitingTaskTakesLittleMoreThanItselfAndItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const tasks = 100_000
		p, err := flowpools.NewLeanRetryPool()
		must(t, err)
		p.Pause()
		before := liveBytes()
		for i := range int64(tasks) {
			must(t, p.Execute(background, [2]int64{i}))
		}
		if each := (liveBytes() - before) / tasks; each > 48 {
			t.Errorf("a waiting task of 16 bytes takes %d", each)
		}
		must(t, p.Close())
	})
}

func TestKeyWithoutTasksCanSoonBeCollected(t *testing.T) {
	for name, leave := range map[string]func(*testing.T, *flowpools.LeanKeyedPool){
		"while the pool runs": func(*testing.T, *flowpools.LeanKeyedPool) { time.Sleep(200 * ms) },
		"once it is closed":   func(t *testing.T, p *flowpools.LeanKeyedPool) { must(t, p.Close()) },
	} {
		bubble(t, name, func(t *testing.T) {
			p, err := flowpools.NewLeanKeyedPool()
			must(t, err)
			defer p.ShutdownNow()
			key := new([64]int)
			watched := weak.Make(key)
			must(t, p.Execute(background, key))
			leave(t, p)
			synctest.Wait()
			runtime.GC()
			equal(t, "the key is kept", watched.Value() != nil, false)
		})
	}
}

func TestKeyWithoutTasksCanBeCollectedWhileTheWorkersStayBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool)
		r.script.Hook = func(context.Context, flowpools.Call) {}
		first := job("a")
		first.Key = strings.Repeat("a", 1024)
		watched := weak.Make(unsafe.StringData(first.Key))
		r.pool.Pause()
		must(t, r.pool.Execute(background, first))
		r.execute(job("b", takes(day)), job("c"))
		r.pool.Resume()
		r.until(200 * ms)
		runtime.GC()
		equal(t, "the key is kept", watched.Value() != nil, false)
	})
}

func TestContextsOfTasksThatHaveLeftABundleCanBeCollected(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		r.pool.Pause()
		var watched []weak.Pointer[[64]int]
		for _, j := range jobs("a b c") {
			value := new([64]int)
			watched = append(watched, weak.Make(value))
			must(t, r.pool.Execute(context.WithValue(background, tagKey{}, value), j))
		}
		r.execute(job("d", takes(day)), job("e"), job("f"))
		r.pool.Resume()
		r.until(sec)
		runtime.GC()
		for i, value := range watched {
			check(t, value.Value() == nil, "the ctx of task %d is kept", i)
		}
	})
}

func TestBacklogThatNeverEmptiesDoesNotGrow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const backlog, tasks = 10, 20_000
		step := make(chan struct{})
		p, err := flowpools.NewPlainPool(&flowpools.Script{
			Run:  func(context.Context, Job) (string, error) { <-step; return "", nil },
			Hook: func(context.Context, flowpools.Call) {},
		}, pools.WithRate(pools.Unbounded, sec, 1))
		must(t, err)
		before := liveBytes()
		for i := range tasks {
			must(t, p.Execute(background, Job{}))
			if i >= backlog {
				step <- struct{}{}
			}
		}
		kept := liveBytes() - before
		close(step)
		must(t, p.Close())
		check(t, kept < 16*tasks, "%d waiting tasks take %d bytes", backlog, kept)
	})
}

func TestWaitingTasksHoldNoGoroutine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, capacity(5000))
		before := runtime.NumGoroutine()
		ctx, cancel := context.WithCancel(background)
		defer cancel()
		for _, j := range many("a", 1000, alwaysFails) {
			r.execute(j)
			r.submitUnder(ctx, j)
		}
		r.wantStats("BackingOff=2000")
		if more := runtime.NumGoroutine() - before; more > 5 {
			t.Errorf("%d goroutines for one worker", more)
		}
	})
}

func TestNothingWakesAPoolInVain(t *testing.T) {
	bubble(t, "while it is paused", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, pools.WithRate(1, sec, 1))
		r.pool.Pause()
		r.execute(jobs("a b")...)
		equal(t, "wake-ups", wakeUpsIn(day), 0)
	})
	bubble(t, "while its workers are busy", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, pools.WithRate(1, sec, 1))
		r.execute(jobs("a b", takes(2*day))...)
		equal(t, "wake-ups", wakeUpsIn(day), 0)
	})
	bubble(t, "before a back-off ends, and once for all that end together", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, pools.WithRetry(2, time.Hour, time.Hour))
		r.execute(many("a", 100, fails(1))...)
		equal(t, "wake-ups", wakeUpsIn(time.Hour-1), 0)
		equal(t, "wake-ups at the end", wakeUpsIn(day), 1)
		r.wantStats("Completed=100")
	})
	bubble(t, "to look at the wall clock, while it has only a key to forget", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewTimedPool)
		r.pool.PauseKey("idle", day)
		f, err := r.pool.ScheduleAt(background, job("a"), wallNow().Add(day))
		must(t, err)
		f.Cancel()
		r.until(sec) // by when the key of that task is forgotten
		equal(t, "wake-ups", wakeUpsIn(time.Hour), 0)
	})
	bubble(t, "once it has forgotten its keys", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, pools.WithKeyRate(1, sec, 1))
		r.execute(jobs("a b c")...)
		r.until(2 * sec)
		equal(t, "wake-ups", wakeUpsIn(day), 0)
	})
}

func TestTerminatedPoolLeavesNoTimer(t *testing.T) {
	bubble(t, "after Shutdown, with keys to forget", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, pools.WithKeyRate(1, time.Hour, 1))
		r.execute(job("a"))
		r.pool.PauseKey("b", time.Minute)
		r.wantClosedAt(0)
		equal(t, "wake-ups", wakeUpsIn(day), 0)
	})
	bubble(t, "after ShutdownNow, with back-offs and blocked submitters", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, capacity(1))
		r.execute(job("a1", alwaysFails))
		synctest.Wait()
		r.pool.PauseKey("b", time.Minute)
		r.block(job("b1"))
		r.pool.ShutdownNow()
		r.wantStats("State=Terminated")
		equal(t, "wake-ups", wakeUpsIn(day), 0)
	})
	bubble(t, "after ShutdownNow, with a batch that fills", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool)
		r.execute(job("a"))
		r.pool.ShutdownNow()
		equal(t, "wake-ups", wakeUpsIn(day), 0)
	})
	bubble(t, "after Shutdown, with tasks not yet due", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewTimedPool)
		schedule(r, job("a"), time.Hour)
		r.wantClosedAt(0)
		equal(t, "wake-ups", wakeUpsIn(day), 0)
	})
	bubble(t, "whatever is called afterwards", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool)
		r.wantClosedAt(0)
		r.pool.PauseKey("a", time.Hour)
		r.configure(pools.WithKeyRate(1, sec, 1))
		equal(t, "wake-ups", wakeUpsIn(day), 0)
		equal(t, "calls of hooks.terminated", len(r.callsOf("terminated")), 1)
	})
}

func TestMemoryFollowsTheBusyKeys(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const keys = 20_000
		p, err := flowpools.NewKeyedPool(&flowpools.Script{
			Run:  func(context.Context, Job) (string, error) { return "", nil },
			Hook: func(context.Context, flowpools.Call) {},
		}, capacity(keys), pools.WithKeyRate(1, time.Minute, 1))
		must(t, err)
		defer p.ShutdownNow()
		before := liveBytes()
		p.Pause()
		for i := range keys {
			must(t, p.Execute(background, Job{Key: strconv.Itoa(i)}))
			if i%2 == 0 {
				p.PauseKey("idle"+strconv.Itoa(i), time.Hour)
			}
		}
		p.Resume()
		must(t, p.WaitIdle(background))
		busy := liveBytes() - before
		time.Sleep(2 * time.Hour)
		if quiet := liveBytes() - before; quiet > 2<<20 || busy < 8<<20 {
			t.Errorf("the keys took %d bytes, and take %d when quiet", busy, quiet)
		}
	})
}

func TestTasksThatHaveLeftCanBeCollected(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		watched := map[string]weak.Pointer[[64]int]{}
		watch := func(name string, traits ...trait) Job {
			j, load := job(name, traits...), new([64]int)
			j.Weighed, watched[name] = &load[0], weak.Make(load)
			return j
		}
		batch, latest := newFlowRig(t, flowpools.NewBatchPool), newFlowRig(t, flowpools.NewLatestPool)
		batch.script.Hook = func(context.Context, flowpools.Call) {}
		latest.script.Hook = batch.script.Hook
		batch.execute(watch("batched"), watch("retried", fails(1)))
		cancelled := batch.submit(watch("cancelled"))
		cancelled.Cancel()
		plain := newFlowRig(t, flowpools.NewPlainPool)
		plain.script.Hook = batch.script.Hook
		plain.execute(job("p", takes(sec)), watch("first in a bundle"), watch("second in a bundle"), watch("third in a bundle"))
		plain.execute(job("q", takes(2*day)), job("r"), job("s"))
		bundled := newFlowRig(t, flowpools.NewBundledPool)
		bundled.onBatch = func(_ context.Context, batch []Job) ([]string, error) { return namesOf(batch), nil }
		bundled.execute(job("bundle's first"), watch("bundled into a batch"))
		latest.pool.Pause()
		latest.execute(watch("merged"), job("m"))
		batch.until(day)
		runtime.GC()
		for name, pointer := range watched {
			equal(t, "the "+name+" task is kept", pointer.Value() != nil, false)
		}
		runtime.KeepAlive(cancelled)
	})
}
