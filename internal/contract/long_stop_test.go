//go:build withpools

package contract

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

// These tests stop a pool with a long queue. On one processor another goroutine gets its turn
// whenever the stop yields, so they need no clock to see that it lets go of the lock.

const longQueue = 5000

func onOneProcessor(t *testing.T) {
	before := runtime.GOMAXPROCS(1)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

// lengthen holds the only worker, and queues the tasks from 1 on, as timers if it can.
func (r *rig) lengthen() (futures []Future) {
	r.execute(0)
	r.running(0)
	for id := 1; id <= longQueue; id++ {
		task := instant(id)
		if r.HasKeys() {
			task.Key = 0
		}
		if r.Queue == variant.Scheduled {
			futures = append(futures, r.keep(r.Schedule(background, task, time.Duration(id)*time.Hour)))
		} else {
			futures = append(futures, r.keep(r.Submit(background, task)))
		}
	}
	return futures
}

// midway calls meddle once the queue has begun to empty, and fails if it is empty by then.
func (r *rig) midway(meddle func()) {
	for r.Stats().Queued == longQueue {
		runtime.Gosched()
	}
	s := r.Stats()
	check(r.t, s.Queued > 0 && balanced(s), "Stats waited for the whole queue, or does not balance: %+v", s)
	meddle()
}

func TestOtherCallsGoOnWhileShutdownNowEmptiesALongQueue(t *testing.T) {
	onOneProcessor(t)
	each(t, queues, fixed(1, longQueue), func(r *rig) {
		futures, ctx := r.lengthen(), r.ctx(0)
		returned := make(chan []Task, 1)
		go func() { returned <- r.ShutdownNow() }()
		r.midway(func() {
			check(r.t, r.NoContext || errors.Is(context.Cause(ctx), pools.ErrShutdown), "the running task has not been cancelled")
			check(r.t, futures[longQueue-1].Cancel(), "the last task could not be cancelled")
			wantError(r.t, r.Execute(background, instant(0)), pools.ErrShutdown)
			r.configure(pools.WithQueueCapacity(2 * longQueue))
			equal(r.t, "tasks for a second call", len(r.ShutdownNow()), 0)
			r.gate(0) <- func() (int, error) { return 0, nil } // the worker is to find nothing
		})
		ids := idsOf(<-returned)
		check(r.t, len(ids) == longQueue-1 && slices.IsSorted(ids), "%d tasks came back, or not in order", len(ids))
		s := r.stats()
		check(r.t, s.Completed == 1 && s.Dropped == longQueue && s.State == pools.Terminated, "got %+v", s)
	})
}

// nosyContext calls asked whenever its error is asked for.
type nosyContext struct {
	context.Context
	asked func()
}

func (c nosyContext) Err() error { c.asked(); return c.Context.Err() }

// queueNosyLast holds the only worker and fills the queue. A nosyContext governs the last task.
func (r *rig) queueNosyLast(asked func()) Future {
	r.execute(0)
	r.running(0)
	for id := 1; id < longQueue; id++ {
		must(r.t, r.Execute(background, r.keyed(id, 0)))
	}
	return r.keep(r.Submit(nosyContext{background, asked}, r.keyed(longQueue, 0)))
}

func TestCancelDuringAStopAsksItsContextOutsideTheLock(t *testing.T) {
	onOneProcessor(t)
	each(t, queues, fixed(1, longQueue), func(r *rig) {
		last := r.queueNosyLast(func() { r.Stats() })
		returned := make(chan []Task, 1)
		go func() { returned <- r.ShutdownNow() }()
		r.midway(func() {
			check(r.t, last.Cancel(), "the last task could not be cancelled")
			r.gate(0) <- func() (int, error) { return 0, nil }
		})
		equal(r.t, "tasks that came back", len(<-returned), longQueue-1)
	})
}

func TestContextThatPanicsDuringAStopLeavesThePoolUnlocked(t *testing.T) {
	onOneProcessor(t)
	each(t, queues, fixed(1, longQueue), func(r *rig) {
		ask := func() {}
		last := r.queueNosyLast(func() { ask() })
		returned := make(chan []Task, 1)
		go func() { returned <- r.ShutdownNow() }()
		r.midway(func() {
			defer func() {
				_, ask = recover(), func() {}
				r.gate(0) <- func() (int, error) { return 0, nil }
			}()
			ask = func() { panic(errPlanned) }
			last.Cancel()
		})
		check(r.t, len(<-returned) >= longQueue-1, "tasks are missing")
	})
}

func TestShutdownNowReturnsTheTasksOfAGroupThatItsStopFails(t *testing.T) {
	onOneProcessor(t)
	each(t, queues, fixed(1, longQueue), func(r *rig) {
		group := r.Group(background)
		for id := range 1 + longQueue {
			group.Go(r.keyed(id, 0))
		}
		r.running(0)
		returned := make(chan []Task, 1)
		go func() { returned <- r.ShutdownNow() }()
		r.midway(func() { r.gate(0) <- func() (int, error) { return 0, errPlanned } })
		equal(r.t, "tasks that came back", len(<-returned), longQueue)
		wantError(r.t, group.Wait(), errPlanned)
		r.dropped(nil)
	})
}

var dropsTimers = and(queue(variant.Scheduled), func(v Variant) bool { return !v.DelayedDrains })

func TestShutdownKeepsItsDeadlineBesideManyTimers(t *testing.T) {
	onOneProcessor(t)
	each(t, dropsTimers, fixed(1, longQueue), func(r *rig) {
		futures := r.lengthen()
		wantError(r.t, r.Shutdown(ended()), context.Canceled)
		r.midway(func() { check(r.t, futures[longQueue-1].Cancel(), "the last timer could not be cancelled") })
		r.finish(0)
		for _, f := range futures[:longQueue-1] {
			_, err := f.Get(background)
			wantError(r.t, err, pools.ErrShutdown)
		}
		s := r.stats()
		check(r.t, s.Completed == 1 && s.Dropped == longQueue && s.State == pools.Terminated, "got %+v", s)
		check(r.t, !outerHooks(r.Variant) || len(r.calls("drop")) == longQueue, "the hook did not get each timer once")
	})
}

func TestShutdownNowReturnsNoTimerThatAShutdownIsStillDropping(t *testing.T) {
	onOneProcessor(t)
	each(t, dropsTimers, fixed(1, longQueue+1), func(r *rig) {
		r.lengthen()
		r.execute(-1)
		r.beginShutdown()
		equalSlices(r.t, "handed back", idsOf(r.ShutdownNow()), []int{-1})
		equal(r.t, "dropped", r.stats().Dropped, longQueue+1)
	})
}

func TestWaitIdleWaitsForTheDueTasksThatAShutdownHasYetToPutBack(t *testing.T) {
	onOneProcessor(t)
	each(t, dropsTimers, fixed(1, longQueue), func(r *rig) {
		r.execute(0)
		r.running(0)
		for id := 1; id <= longQueue; id++ {
			must(r.t, r.Execute(background, instant(id)))
		}
		r.beginShutdown()
		r.gate(0) <- func() (int, error) { return 0, nil }
		must(r.t, r.WaitIdle(background))
		equal(r.t, "completed", r.Stats().Completed, 1+longQueue)
	})
}
