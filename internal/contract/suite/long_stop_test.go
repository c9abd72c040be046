//go:build generated

package suite

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"testing"
	"time"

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
		if r.Queue == Scheduled {
			futures = append(futures, r.keep(r.Schedule(bg, task, time.Duration(id)*time.Hour)))
		} else {
			futures = append(futures, r.keep(r.Submit(bg, task)))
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
	r.check(s.Queued > 0 && balanced(s), "Stats waited for the whole queue, or does not balance: %+v", s)
	meddle()
}

func TestOtherCallsGoOnWhileShutdownNowEmptiesALongQueue(t *testing.T) {
	onOneProcessor(t)
	each(t, queues, fixed(1, longQueue), func(r *rig) {
		futures, ctx := r.lengthen(), r.ctx(0)
		returned := make(chan []Task, 1)
		go func() { returned <- r.ShutdownNow() }()
		r.midway(func() {
			r.check(r.NoContext || errors.Is(context.Cause(ctx), pools.ErrShutdown), "the running task has not been cancelled")
			r.check(futures[longQueue-1].Cancel(), "the last task could not be cancelled")
			r.is(r.Execute(bg, instant(0)), pools.ErrShutdown)
			r.configure(pools.WithQueueCapacity(2 * longQueue))
			equal(r, "tasks for a second call", len(r.ShutdownNow()), 0)
			r.gate(0) <- func() (int, error) { return 0, nil } // the worker is to find nothing
		})
		ids := idsOf(<-returned)
		r.check(len(ids) == longQueue-1 && slices.IsSorted(ids), "%d tasks came back, or not in order", len(ids))
		s := r.stats()
		r.check(s.Completed == 1 && s.Dropped == longQueue && s.State == pools.Terminated, "got %+v", s)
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
		r.is(r.Execute(bg, r.keyed(id, 0)), nil)
	}
	return r.keep(r.Submit(nosyContext{bg, asked}, r.keyed(longQueue, 0)))
}

func TestCancelDuringAStopAsksItsContextOutsideTheLock(t *testing.T) {
	onOneProcessor(t)
	each(t, queues, fixed(1, longQueue), func(r *rig) {
		last := r.queueNosyLast(func() { r.Stats() })
		returned := make(chan []Task, 1)
		go func() { returned <- r.ShutdownNow() }()
		r.midway(func() {
			r.check(last.Cancel(), "the last task could not be cancelled")
			r.gate(0) <- func() (int, error) { return 0, nil }
		})
		equal(r, "tasks that came back", len(<-returned), longQueue-1)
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
		r.check(len(<-returned) >= longQueue-1, "tasks are missing")
	})
}

func TestShutdownNowReturnsTheTasksOfAGroupThatItsStopFails(t *testing.T) {
	onOneProcessor(t)
	each(t, queues, fixed(1, longQueue), func(r *rig) {
		group := r.Group(bg)
		for id := range 1 + longQueue {
			group.Go(r.keyed(id, 0))
		}
		r.running(0)
		returned := make(chan []Task, 1)
		go func() { returned <- r.ShutdownNow() }()
		r.midway(func() { r.gate(0) <- func() (int, error) { return 0, errPlanned } })
		equal(r, "tasks that came back", len(<-returned), longQueue)
		r.is(group.Wait(), errPlanned)
		r.dropped(nil)
	})
}

var dropsTimers = and(queue(Scheduled), func(v Variant) bool { return !v.DelayedDrains })

func TestShutdownKeepsItsDeadlineBesideManyTimers(t *testing.T) {
	onOneProcessor(t)
	each(t, dropsTimers, fixed(1, longQueue), func(r *rig) {
		futures := r.lengthen()
		r.is(r.Shutdown(ended()), context.Canceled)
		r.midway(func() { r.check(futures[longQueue-1].Cancel(), "the last timer could not be cancelled") })
		r.finish(0)
		for _, f := range futures[:longQueue-1] {
			_, err := f.Get(bg)
			r.is(err, pools.ErrShutdown)
		}
		s := r.stats()
		r.check(s.Completed == 1 && s.Dropped == longQueue && s.State == pools.Terminated, "got %+v", s)
		r.check(!outerHooks(r.Variant) || len(r.calls("drop")) == longQueue, "the hook did not get each timer once")
	})
}

func TestShutdownNowReturnsNoTimerThatAShutdownIsStillDropping(t *testing.T) {
	onOneProcessor(t)
	each(t, dropsTimers, fixed(1, longQueue+1), func(r *rig) {
		r.lengthen()
		r.execute(-1)
		r.beginShutdown()
		same(r, "handed back", idsOf(r.ShutdownNow()), []int{-1})
		equal(r, "dropped", r.stats().Dropped, longQueue+1)
	})
}

func TestWaitIdleWaitsForTheDueTasksThatAShutdownHasYetToPutBack(t *testing.T) {
	onOneProcessor(t)
	each(t, dropsTimers, fixed(1, longQueue), func(r *rig) {
		r.execute(0)
		r.running(0)
		for id := 1; id <= longQueue; id++ {
			r.is(r.Execute(bg, instant(id)), nil)
		}
		r.beginShutdown()
		r.gate(0) <- func() (int, error) { return 0, nil }
		r.is(r.WaitIdle(bg), nil)
		equal(r, "completed", r.Stats().Completed, 1+longQueue)
	})
}
