//go:build withpools

package contract

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

func refusing(Event) error { return errPlanned }

// breakSecondWorker holds a healthy worker with the task 1, and submits the task 2 for one
// whose starts end as fail does.
func (r *rig) breakSecondWorker(fail func(Event) error) Future {
	r.execute(1)
	r.running(1)
	r.on("start", fail)
	f := r.submit(background, 2)
	r.running(1)
	return f
}

func TestABrokenWorkerLeavesTheTasksToTheHealthy(t *testing.T) {
	for name, fail := range map[string]func(Event) error{"error": refusing, "panic": panicking, "Goexit": exiting} {
		t.Run(name, func(t *testing.T) {
			each(t, stateful, fixed(4, 100), func(r *rig) {
				var dials atomic.Int32
				r.on("start", func(e Event) error {
					if dials.Add(1) > 3 {
						return fail(e)
					}
					return nil
				})
				r.Prestart()
				began := time.Now()
				_, err := r.InvokeAll(background, sleepers(100, time.Second))
				must(r.t, err)
				equal(r.t, "time for three workers", time.Since(began), 34*time.Second)
				check(r.t, dials.Load() < 20, "%d starts", dials.Load())
			})
		})
	}
}

func TestABrokenWorkerBacksOffWhileThereIsWorkForIt(t *testing.T) {
	each(t, stateful, fixed(2, 1), func(r *rig) {
		f := r.breakSecondWorker(refusing)
		tries := 1
		for delay := 10 * time.Millisecond; tries < 15; delay = min(2*delay, 10*time.Second) {
			time.Sleep(delay - 1)
			equal(r.t, "failed starts just before the next", len(r.calls("start"))-1, tries)
			time.Sleep(time.Nanosecond)
			tries++
			equal(r.t, "failed starts", len(r.calls("start"))-1, tries)
		}
		equal(r.t, "reports", len(r.calls("log")), tries)
		r.finish(1, 2)
		r.outcome(f, 20, nil)
		time.Sleep(time.Hour)
		equal(r.t, "failed starts without work", len(r.calls("start"))-1, tries)

		r.on("start", nil)
		r.execute(3, 4)
		r.running(3, 4)
	})
}

func TestABrokenWorkerThatRecoversTakesTheWaitingTask(t *testing.T) {
	each(t, stateful, fixed(2, 1), func(r *rig) {
		r.breakSecondWorker(refusing)
		r.on("start", nil)
		time.Sleep(10 * time.Millisecond)
		r.running(1, 2)
	})
}

func TestABrokenWorkerUsesUpNoAttempts(t *testing.T) {
	each(t, and(stateful, flowing), fixed(2, 1), func(r *rig) {
		r.configure(pools.WithRetry(2, time.Millisecond, time.Millisecond))
		f := r.breakSecondWorker(refusing)
		time.Sleep(time.Minute)
		r.finish(1)
		r.running(2)
		equal(r.t, "attempt", pools.Attempt(r.ctx(2)), 1)
		r.finish(2)
		r.outcome(f, 20, nil)
		equal(r.t, "retries", r.stats().Retried, 0)
	})
}

func TestTerminationDoesNotWaitForABackOff(t *testing.T) {
	for _, stop := range []func(*rig){(*rig).beginShutdown, func(r *rig) { r.ShutdownNow() }} {
		each(t, stateful, fixed(2, 1), func(r *rig) {
			r.breakSecondWorker(refusing)
			time.Sleep(time.Minute)
			stop(r)
			r.finish(1, 2)
			equal(r.t, "state", r.stats().State, pools.Terminated)
		})
	}
}

func TestATaskFailsAtOnceWhenTheLastHealthyWorkerLosesItsState(t *testing.T) {
	each(t, stateful, fixed(2, 1), func(r *rig) {
		f := r.breakSecondWorker(refusing)
		time.Sleep(time.Minute)
		r.goexit(1)
		r.outcome(f, 0, errPlanned)
	})
}

func TestATaskWaitsForAFirstTryBeforeItFails(t *testing.T) {
	for _, outcome := range []error{nil, errPlanned} {
		each(t, stateful, fixed(2, 1), func(r *rig) {
			var dials atomic.Int32
			r.on("start", func(Event) error {
				if dials.Add(1) > 1 {
					return errPlanned
				}
				time.Sleep(time.Minute)
				return outcome
			})
			r.Prestart()
			f := r.keep(r.Submit(background, instant(0)))
			time.Sleep(time.Minute - 1)
			r.unsettled(f)
			time.Sleep(time.Nanosecond)
			r.outcome(f, 0, outcome)
		})
	}
}

func TestABrokenWorkerExpiresBeforeAHealthyOne(t *testing.T) {
	each(t, and(stateful, elastic), fixed(2, 1), func(r *rig) {
		r.breakSecondWorker(refusing)
		r.configure(pools.WithWorkers(1, 2), pools.WithKeepAlive(time.Millisecond))
		time.Sleep(time.Minute)
		r.finish(1, 2)
		time.Sleep(time.Minute)
		equal(r.t, "workers", r.stats().Workers, 1)
		r.execute(3)
		r.running(3)
	})
}

// slowStops makes each workers.stop take an hour, and returns what tells the most states that were open at once.
func (r *rig) slowStops() (peak func() int) {
	r.on("stop", func(Event) error {
		time.Sleep(time.Hour)
		return r.record(Event{Hook: "stopped"})
	})
	return func() (peak int) {
		open := 0
		for _, e := range r.calls("start", "stopped") {
			if e.Hook == "stopped" {
				open--
			} else {
				open++
			}
			peak = max(peak, open)
		}
		return peak
	}
}

func sleepers(n int, nap time.Duration) []Task {
	tasks := instants(n)
	for i := range tasks {
		tasks[i].Body = func(context.Context) (int, error) { time.Sleep(nap); return 0, nil }
	}
	return tasks
}

func TestWorkersThatExpireSlowlyDelayNoTaskAndKeepStatesToTwiceMax(t *testing.T) {
	each(t, and(stateful, elastic), size{0, 4, 1}, func(r *rig) {
		peak := r.slowStops()
		r.configure(pools.WithKeepAlive(time.Second))
		for range 50 {
			began := time.Now()
			_, err := r.InvokeAll(background, sleepers(4, time.Second))
			must(r.t, err)
			equal(r.t, "time for a round", time.Since(began), time.Second)
			time.Sleep(2 * time.Second)
		}
		check(r.t, peak() <= 8, "%d states were open at once", peak())
	})
}

func TestResizingKeepsStatesToTwiceMax(t *testing.T) {
	each(t, stateful, fixed(4, 4), func(r *rig) {
		peak := r.slowStops()
		for range 20 {
			r.configure(pools.WithWorkers(4, 4))
			_, err := r.InvokeAll(background, sleepers(4, time.Second))
			must(r.t, err)
			r.configure(pools.WithWorkers(1, 1))
		}
		check(r.t, peak() <= 8, "%d states were open at once", peak())
	})
}

func TestAStateBeyondMaxIsOpenedOnlyForATask(t *testing.T) {
	each(t, stateful, fixed(2, 1), func(r *rig) {
		peak := r.slowStops()
		r.Prestart()
		equal(r.t, "states", peak(), 2)
		r.configure(pools.WithWorkers(1, 1))
		equal(r.t, "stops", len(r.calls("stop")), 1)
		r.configure(pools.WithWorkers(2, 2))
		r.Prestart()
		r.execute(1)
		r.running(1)
		equal(r.t, "states for one task", peak(), 2)
		r.execute(2)
		r.running(1, 2)
	})
}
