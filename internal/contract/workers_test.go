//go:build withpools

package contract

import (
	"context"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestWorkersBeyondCoreLeaveLongestIdleFirst(t *testing.T) {
	each(t, and(elastic, keepsCore), fixed(3, 1), func(r *rig) {
		r.execute(1, 2, 3)
		r.configure(pools.WithWorkers(1, 3))
		for _, id := range []int{1, 2, 3} {
			r.finish(id)
			time.Sleep(10 * time.Second)
		}
		time.Sleep(30*time.Second - 1)
		equal(r.t, "workers just before the keep-alive", r.stats().Workers, 3)
		time.Sleep(time.Nanosecond)
		for _, want := range []int{2, 1, 1} {
			equal(r.t, "workers", r.stats().Workers, want)
			time.Sleep(10 * time.Second)
		}
	})
}

func TestUnderCoreTimeoutEveryWorkerLeavesAndComesBack(t *testing.T) {
	each(t, not(keepsCore), fixed(2, 1), func(r *rig) {
		r.configure(pools.WithKeepAlive(time.Second))
		r.Prestart()
		time.Sleep(time.Second)
		equal(r.t, "workers", r.stats().Workers, 0)
		r.execute(1)
		r.running(1)
	})
}

func TestATaskThatArrivesAsTheLastWorkerExpiresRuns(t *testing.T) {
	each(t, elastic, size{0, 1, 1}, func(r *rig) {
		for id := range 100 {
			result, err := r.Call(background, instant(id))
			check(r.t, result == id && err == nil, "call %d returned %d, %v", id, result, err)
			time.Sleep(time.Minute)
		}
	})
}

func TestPrestartStartsOnlyTheMissingCoreWorkers(t *testing.T) {
	each(t, all, fixed(3, 1), func(r *rig) {
		r.execute(1)
		equalSlices(r.t, "started", []int{r.Prestart(), r.Prestart()}, []int{2, 0})
		r.beginShutdown()
		equal(r.t, "started after a shutdown", r.Prestart(), 0)
	})
}

func TestEachWorkerStartsAndStopsItsOwnState(t *testing.T) {
	each(t, stateful, fixed(2, 1), func(r *rig) {
		_, err := r.InvokeAll(background, instants(20))
		must(r.t, err)
		must(r.t, r.Close())
		equalSlices(r.t, "starts and stops", []int{len(r.calls("start")), len(r.calls("stop"))}, []int{2, 2})
	})
}

func TestAFailedStartIsTriedAgainBeforeEachTask(t *testing.T) {
	for name, fail := range map[string]func(Event) error{"error": func(Event) error { return errPlanned }, "panic": panicking} {
		t.Run(name, func(t *testing.T) {
			each(t, stateful, fixed(1, 1), func(r *rig) {
				r.on("start", fail)
				for id := range 2 {
					_, err := r.Call(background, r.task(id))
					wantError(r.t, err, errPlanned)
				}
				r.on("start", nil)
				_, err := r.Call(background, instant(2))
				must(r.t, err)
				must(r.t, r.Close())
				equal(r.t, "failed", r.stats().Failed, 2)
				equal(r.t, "stops", len(r.calls("stop")), 1)
			})
		})
	}
}

func TestAWorkerHasThePoolsLabelAndNoneOfItsSubmitters(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		pprof.Do(background, pprof.Labels("request", "private"), func(context.Context) { r.execute(1) })
		r.running(1)
		var profile strings.Builder
		must(r.t, pprof.Lookup("goroutine").WriteTo(&profile, 1))
		check(r.t, strings.Contains(profile.String(), `{"pool":"rig"}`) && !strings.Contains(profile.String(), "private"), "%s", &profile)
	})
}

func TestATaskDoesNotWaitForASlowStartWhileLaterOnesRun(t *testing.T) {
	each(t, and(stateful, queues), fixed(2, 9), func(r *rig) {
		r.execute(1)
		r.running(1)
		r.on("start", func(Event) error { time.Sleep(time.Hour); return nil })
		r.execute(2, 3)
		r.finish(1)
		r.running(2)
	})
}

var stripping = Task{Body: func(context.Context) (int, error) {
	pprof.Do(background, pprof.Labels("step", "one"), func(context.Context) {})
	return 0, nil
}}

// labelled checks that the worker which is running a task has the pool's label.
func (r *rig) labelled() {
	var profile strings.Builder
	must(r.t, pprof.Lookup("goroutine").WriteTo(&profile, 1))
	check(r.t, slices.ContainsFunc(strings.Split(profile.String(), "\n\n"), func(stack string) bool {
		return strings.Contains(stack, `{"pool":"rig"}`) && strings.Contains(stack, "(*rig).")
	}), "%s", &profile)
}

func TestAWorkerGetsItsLabelBackAfterATaskReplacesIt(t *testing.T) {
	each(t, queues, fixed(1, 9), func(r *rig) {
		// The next task comes straight from the queue, or finds the worker idle.
		for id, idles := range []bool{false, true} {
			r.execute(-1 - id)
			must(r.t, r.Execute(background, stripping))
			if idles {
				r.finish(-1 - id)
			}
			if r.execute(1 + id); !idles {
				r.finish(-1 - id)
			}
			r.running(1 + id)
			r.labelled()
			r.finish(1 + id)
		}
	})
}

func TestTinyTasksDoNotDelayTheLabelPastAnIdleMoment(t *testing.T) {
	each(t, queue(variant.Array, variant.Linked), fixed(1, 400), func(r *rig) {
		_, err := r.ExecuteBatch(background, sleepers(200, time.Nanosecond))
		must(r.t, err)
		time.Sleep(time.Microsecond)
		r.execute(1)
		must(r.t, r.Execute(background, stripping))
		r.execute(2)
		r.finish(1)
		r.running(2)
		r.labelled()
	})
}

func TestTinyTasksDelayTheLabelForOnlyAStretch(t *testing.T) {
	tiny := sleepers(200, time.Nanosecond)
	each(t, queue(variant.Array, variant.Linked), fixed(1, 400), func(r *rig) {
		for id, tasks := range [][]Task{
			slices.Concat(tiny, []Task{stripping}, tiny[:63]),
			slices.Concat(tiny, sleepers(70, time.Millisecond), []Task{stripping}),
		} {
			r.execute(-1 - id)
			_, err := r.ExecuteBatch(background, tasks)
			must(r.t, err)
			r.execute(1 + id)
			r.finish(-1 - id)
			time.Sleep(100 * time.Millisecond)
			r.running(1 + id)
			r.labelled()
			r.finish(1 + id)
		}
	})
}

func TestABurstOfWorkersLeavesNoMemoryBehind(t *testing.T) {
	const burst = 50_000
	each(t, and(queue(variant.Linked), not(outerHooks)), fixed(1, burst), func(r *rig) {
		r.execute(0)
		before := liveHeap()
		_, err := r.ExecuteBatch(background, instants(burst))
		must(r.t, err)
		r.configure(pools.WithWorkers(burst, burst)) // which promises each task a worker at once
		r.finish(0)
		r.configure(pools.WithWorkers(1, 1))
		kept := r.keptSince(before)
		check(r.t, kept < 16*burst, "%d bytes stay", kept)
	})
}
