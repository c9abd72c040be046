//go:build withpools

package contract

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestShutdownDrainsTheQueueForEveryWaiter(t *testing.T) {
	each(t, queues, fixed(1, 1), func(r *rig) {
		r.fill()
		waiters := []*pending{r.begin(r.Close), r.begin(r.Close), r.begin(func() error { return r.AwaitTermination(background) })}
		equal(r.t, "state", r.State(), pools.Shutdown)
		r.finish(1)
		for _, waiter := range waiters {
			waiter.blocks()
		}
		r.finish(2)
		for _, waiter := range waiters {
			waiter.returns(nil)
		}
		equal(r.t, "state", r.State(), pools.Terminated)
	})
}

func TestAWaitForTerminationThatTimesOutWaitsAgain(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		f := r.submit(background, 1)
		for _, wait := range []func(context.Context) error{r.Shutdown, r.AwaitTermination, r.Shutdown} {
			ctx, cancel := context.WithTimeout(background, time.Second)
			start := time.Now()
			wantError(r.t, wait(ctx), context.DeadlineExceeded)
			equal(r.t, "waited", time.Since(start), time.Second)
			cancel()
		}
		r.finish(1)
		r.outcome(f, 10, nil)
		must(r.t, r.AwaitTermination(ended()))
	})
}

func TestShutdownNowHandsBackTheQueueInOrder(t *testing.T) {
	each(t, queues, fixed(1, 9), func(r *rig) {
		r.execute(1, 2)
		f := r.submit(background, 3)
		r.submit(background, 4).Cancel()
		r.execute(5)
		handedBack := idsOf(r.ShutdownNow())
		if r.Flow && r.HasKeys() { // whose order among keys is free
			slices.Sort(handedBack)
		}
		equalSlices(r.t, "handed back", handedBack, []int{2, 3, 5})
		r.outcome(f, 0, pools.ErrShutdown)
		equal(r.t, "Cancel", f.Cancel(), false)
		r.dropped(context.Canceled, 4)
		r.beginShutdown()
		equalSlices(r.t, "handed back again", idsOf(r.ShutdownNow()), nil)
		s := r.stats()
		check(r.t, s.State == pools.Stop && s.Dropped == 4, "got %+v", s)
	})
}

func TestTheTerminatedHookRunsLastAndInTidying(t *testing.T) {
	each(t, outerHooks, fixed(1, 1), func(r *rig) {
		slow := func(Event) error { time.Sleep(time.Second); return nil }
		r.on("stop", slow)
		r.on("terminated", slow)
		r.execute(1)
		closing := r.begin(r.Close)
		r.finish(1)
		if stateful(r.Variant) {
			equal(r.t, "state while a worker stops", r.State(), pools.Shutdown)
			time.Sleep(time.Second)
		}
		equal(r.t, "state", r.stats().State, pools.Tidying)
		r.ShutdownNow()
		closing.blocks()
		time.Sleep(time.Second)
		closing.returns(nil)
	})
}

func TestTerminationWaitsForADropHook(t *testing.T) {
	each(t, and(outerHooks, queues), fixed(1, 1), func(r *rig) {
		r.on("drop", func(Event) error { time.Sleep(time.Second); return nil })
		r.execute(1)
		f := r.submit(background, 2)
		r.begin(func() error { f.Cancel(); return nil })
		r.finish(1)
		closing := r.begin(r.Close).blocks()
		r.unsettled(f)
		time.Sleep(time.Second)
		closing.returns(nil)
	})
}

func TestWaitIdleLeavesThePoolOpen(t *testing.T) {
	each(t, queues, fixed(1, 1), func(r *rig) {
		must(r.t, r.WaitIdle(background))
		r.fill()
		wantError(r.t, r.WaitIdle(ended()), context.Canceled)
		idle := r.begin(func() error { return r.WaitIdle(background) })
		r.finish(1)
		idle.blocks()
		r.finish(2)
		idle.returns(nil)
		r.execute(3)
		r.running(3)
	})
}

func TestATerminatedPoolLeavesNoTimer(t *testing.T) {
	each(t, elastic, size{0, 2, 1}, func(r *rig) {
		r.execute(1)
		r.finish(1)
		must(r.t, r.Close())
		equal(r.t, "timers that fired", timersFiredIn(time.Hour), 0)
	})
}

func TestShutdownAtTheInstantOfExpiry(t *testing.T) {
	for range 10 {
		each(t, and(elastic, policy(variant.Block)), size{0, 3, 1}, func(r *rig) {
			_, err := r.InvokeAll(background, instants(6))
			must(r.t, err)
			time.Sleep(time.Minute)
			must(r.t, r.Close())
		})
	}
}

func TestEachTaskHasOneFateWhenSubmittersRaceShutdowns(t *testing.T) {
	each(t, policy(variant.Block, variant.Abort), fixed(2, 4), func(r *rig) {
		const tasks = 64
		fates := make(chan int, 2*tasks)
		var crowd sync.WaitGroup
		for id := range tasks {
			crowd.Go(func() {
				if r.Execute(background, Task{ID: id, Key: id, Body: func(context.Context) (int, error) { fates <- id; return 0, nil }}) != nil {
					fates <- id
				}
			})
			if id%16 == 15 {
				crowd.Go(r.beginShutdown)
				crowd.Go(func() {
					for _, task := range r.ShutdownNow() {
						fates <- task.ID
					}
				})
			}
		}
		crowd.Wait()
		must(r.t, r.Close())
		close(fates)
		counts := make([]int, tasks)
		for id := range fates {
			counts[id]++
		}
		for id, count := range counts {
			check(r.t, count == 1, "task %d has %d fates", id, count)
		}
	})
}

func TestHandlersAndHooksMayCallThePoolWithoutWaiting(t *testing.T) {
	each(t, and(outerHooks, queues), fixed(1, 1), func(r *rig) {
		reenter := func(Event) error {
			r.Stats()
			r.Prestart()
			_ = r.TryExecute(ended(), instant(9))
			return r.Configure(pools.WithKeepAlive(time.Hour))
		}
		for _, hook := range []string{"start", "before", "after", "error", "drop", "reject", "stop", "terminated"} {
			r.on(hook, reenter)
		}
		r.execute(1)
		f := r.submit(background, 2)
		r.finish(3)
		r.beginExecute(3)
		f.Cancel()
		r.conclude(1, func() (int, error) { r.ShutdownNow(); return 0, errPlanned })
		equal(r.t, "state", r.stats().State, pools.Terminated)
	})
}
