//go:build withpools

package contract

import (
	"context"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/contract/variant"
)

// waitingCalls each submit one task, and wait for its error.
var waitingCalls = map[string]func(context.Context, *rig, Task) error{
	"Call": func(ctx context.Context, r *rig, task Task) error {
		_, err := r.Call(ctx, task)
		return err
	},
	"InvokeAll": func(ctx context.Context, r *rig, task Task) error {
		_, err := r.InvokeAll(ctx, []Task{task})
		return err
	},
	"InvokeAny": func(ctx context.Context, r *rig, task Task) error {
		_, err := r.InvokeAny(ctx, []Task{task})
		return err
	},
	"Map": func(ctx context.Context, r *rig, task Task) error {
		return firstError(r.Map(ctx, slices.Values([]Task{task}), 0))
	},
	"MapUnordered": func(ctx context.Context, r *rig, task Task) error {
		return firstError(r.MapUnordered(ctx, slices.Values([]Task{task}), 0))
	},
	"Stream": func(ctx context.Context, r *rig, task Task) error {
		return firstError(r.Stream(ctx, channelOf([]Task{task}), 0))
	},
	"Group": func(ctx context.Context, r *rig, task Task) error {
		group := r.Group(ctx)
		group.Go(task)
		return group.Wait()
	},
}

func firstError(seq outcomes) error {
	for _, err := range seq {
		return err
	}
	return nil
}

// slowStart makes workers.start take d, and then end as ending does. If the first try is to fail,
// it does so at once, and the worker then takes a task before it tries again.
func (r *rig) slowStart(firstTryFails bool, d time.Duration, ending func(Event) error) {
	var tries atomic.Int32
	r.on("start", func(e Event) error {
		if tries.Add(1) == 1 && firstTryFails {
			return errPlanned
		}
		time.Sleep(d)
		return ending(e)
	})
}

func succeeding(Event) error { return nil }

func TestACallDoesNotWaitForAStartOnceItsContextHasEnded(t *testing.T) {
	endings := map[string]func(Event) error{"success": succeeding, "error": refusing, "panic": panicking, "Goexit": exiting}
	for name, call := range waitingCalls {
		for stage, firstTryFails := range map[string]bool{"promised": false, "held": true} {
			for end, ending := range endings {
				t.Run(name+"/"+stage+"/"+end, func(t *testing.T) {
					each(t, stateful, fixed(1, 1), func(r *rig) {
						r.slowStart(firstTryFails, time.Hour, ending)
						r.givesUpOnStart(call)
					})
				})
			}
		}
	}
}

// givesUpOnStart checks a call whose deadline passes during a start that takes an hour.
func (r *rig) givesUpOnStart(call func(context.Context, *rig, Task) error) {
	ctx, cancel := context.WithTimeout(background, time.Second)
	defer cancel()
	began := time.Now()
	wantError(r.t, call(ctx, r, r.task(1)), context.DeadlineExceeded)
	equal(r.t, "time taken", time.Since(began), time.Second)

	r.on("start", nil)
	time.Sleep(time.Hour)
	equal(r.t, "calls of the drop hook", len(r.calls("drop")), 1)
	equal(r.t, "calls of the hooks of a run", len(r.calls("before", "after", "error")), 0)
	s := r.stats()
	check(r.t, s.Dropped == 1 && s.Completed == 0 && s.Active == 0, "got %+v", s)

	result, err := r.Call(background, instant(2))
	check(r.t, result == 2 && err == nil, "the next call returned %d, %v", result, err)
	r.closesWith(losses{})
}

// slowContext takes a second to say that it has ended, which draws out each step of giving up.
type slowContext struct{ context.Context }

func (c slowContext) Err() error {
	err := c.Context.Err()
	if err != nil {
		time.Sleep(time.Second)
	}
	return err
}

func TestAStartMayEndAtAnyStepOfACallsGivingUp(t *testing.T) {
	for _, firstTryFails := range []bool{false, true} {
		for d := time.Second / 2; d < 5*time.Second; d += time.Second {
			each(t, and(stateful, not(flowing)), fixed(1, 1), func(r *rig) {
				r.slowStart(firstTryFails, time.Second+d, succeeding)
				ctx, cancel := context.WithTimeout(background, time.Second)
				defer cancel()
				call := r.begin(func() error { return waitingCalls["Call"](slowContext{ctx}, r, r.task(1)) })
				time.Sleep(time.Minute)
				call.returns(context.DeadlineExceeded)
				r.dropped(context.DeadlineExceeded, 1)
			})
		}
	}
}

func TestAFailedStartCostsTheSameHoweverManyWorkersBackOff(t *testing.T) {
	eachSubject(t, subjects(and(stateful, queue(variant.Array, variant.Scheduled))), func(t *testing.T, s Subject) {
		few, many := allocationsPerFailedStart(t, s, 8), allocationsPerFailedStart(t, s, 80)
		if many > 2*few {
			t.Errorf("a failed start takes %d allocations among 8 workers, and %d among 80", few, many)
		}
	})
}

// allocationsPerFailedStart measures a pool in which one worker has started and is busy, and each other has a task waiting.
func allocationsPerFailedStart(t *testing.T, s Subject, workers int) (allocations uint64) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, s, fixed(workers, 1))
		defer r.end()
		r.execute(0)
		r.running(0)
		var tries atomic.Uint64
		r.on("start", func(Event) error {
			time.Sleep(time.Duration(tries.Add(1))) // so that no two fail at one instant
			return errPlanned
		})
		for id := 1; id < workers; id++ {
			r.execute(id)
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		time.Sleep(10 * time.Second)
		runtime.ReadMemStats(&after)
		allocations = (after.Mallocs - before.Mallocs) / tries.Load()
	})
	return allocations
}
