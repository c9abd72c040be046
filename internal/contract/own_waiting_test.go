//go:build withpools

package contract

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

var (
	queuesAndWaits    = and(waitsForRoom, queues)
	keepsPlaceForTask = and(queuesAndWaits, lendsToAwaited)
)

func TestARecursionFinishesOnOneWorker(t *testing.T) {
	const depth = 12
	eachWayToWait(t, waitsForRoom, fixed(1, 1), func(r *rig, wait submitAndWait) {
		var level func(n int) Task
		level = func(n int) Task {
			return taskThat(n, func(context.Context) error {
				if n == depth {
					return nil
				}
				return wait(background, level(n+1))
			})
		}
		r.begin(func() error { return wait(background, level(1)) }).returns(nil)
		s := r.stats()
		equal(r.t, "Completed", s.Completed, depth)
		check(r.t, s.Workers <= 1, "%d workers stay in an idle pool", s.Workers)
	})
}

// peakCount is a count that remembers its highest value.
type peakCount struct {
	mu        sync.Mutex
	now, peak int
}

func (c *peakCount) add(n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.now += n
	c.peak = max(c.peak, c.now)
}

func TestNestedWaitsRunMaxTasksAtATimeAndBeginFew(t *testing.T) {
	const workers, roots, depth = 3, 5, 3
	eachWayToWait(t, waitsForRoom, fixed(workers, 2), func(r *rig, wait submitAndWait) {
		var running, begun peakCount
		work := func(id int) {
			running.add(1)
			time.Sleep(time.Duration(1+id%3) * ms)
			running.add(-1)
		}
		var tree func(id, levels int) Task
		tree = func(id, levels int) Task {
			return taskThat(id, func(ctx context.Context) (err error) {
				begun.add(1)
				defer begun.add(-1)
				work(id)
				for child := 1; child <= 2 && levels > 1; child++ {
					err = errors.Join(err, wait(ctx, tree(10*id+child, levels-1)))
					work(id)
				}
				return err
			})
		}
		for id := 1; id <= roots; id++ {
			must(r.t, r.Execute(within(r.t, time.Minute), tree(id, depth)))
		}
		must(r.t, r.WaitIdle(within(r.t, time.Minute)))

		s := r.stats()
		equal(r.t, "Completed", s.Completed, roots*(1<<depth-1))
		equal(r.t, "Failed", s.Failed, 0)
		equal(r.t, "most tasks that ran at a time", running.peak, workers)
		if lendsToAwaited(r.Variant) {
			check(r.t, begun.peak <= workers*depth, "%d tasks had begun at a time", begun.peak)
		}
	})
}

func TestTheAwaitedTaskTakesThePlaceAheadOfTheQueueAndGivesItStraightBack(t *testing.T) {
	eachWayToWait(t, keepsPlaceForTask, fixed(1, 9), func(r *rig, wait submitAndWait) {
		r.execute(1, 2, 3)
		call := r.inside(1, func() error { return wait(background, r.task(9)) }).blocks()
		r.running(1, 9)
		r.finish(9)
		call.returns(nil)
		r.running(1)
		r.finish(1, 2, 3)
		equalSlices(r.t, "order", r.order(), []int{1, 9, 2, 3})
	})
}

func TestWithKeysOrBatchesAnyTaskBorrowsThePlaceAndTheLenderGetsTheNextFreeOne(t *testing.T) {
	eachKind(t, not(lendsToAwaited), fixed(1, 9), func(r *rig) {
		r.execute(1, 2)
		f := r.submit(background, 3)
		r.execute(4)
		get := r.getInside(1, f).blocks()
		r.running(1, 2)
		r.finish(2)
		r.running(1, 3)
		r.finish(3)
		get.returns(nil)
		r.running(1)
	})
}

func TestWithKeysOrBatchesALenderWhoseWaitIsOverGoesOnOnlyOnceAPlaceIsFree(t *testing.T) {
	eachKind(t, not(lendsToAwaited), fixed(1, 9), func(r *rig) {
		r.execute(1, 2, 3)
		f := r.submit(background, 4)
		get := r.getInside(1, f).blocks()
		r.running(1, 2)
		f.Cancel()
		get.blocks()
		r.finish(2)
		get.returns(context.Canceled)
		r.running(1)
	})
}

func TestActiveAndWorkersCountTheWaitingTasksAndTheirStandIns(t *testing.T) {
	eachKind(t, waitsForRoom, fixed(1, 1), func(r *rig) {
		r.execute(1)
		for id := 1; id < 4; id++ {
			r.inside(id, func() error { return errorOf(r.Call(background, r.task(id+1))) }).blocks()
		}
		s := r.stats()
		equal(r.t, "Active", s.Active, 4)
		equal(r.t, "Workers", s.Workers, 4)
		r.finish(4, 3, 2, 1)
		equal(r.t, "Workers once no task is active", r.stats().Workers, 1)
	})
}

func TestAnAwaitedTaskThatIsRunningMovesIntoTheLentPlaceAndFreesItsOwn(t *testing.T) {
	eachKind(t, queues, fixed(2, 9), func(r *rig) {
		r.execute(1)
		f := r.submit(background, 2)
		r.running(1, 2)
		r.execute(3, 4)
		get := r.getInside(1, f).blocks()
		r.running(1, 2, 3)
		r.finish(2)
		get.returns(nil)
		r.running(1, 3)
	})
}

func TestATaskThatTwoOthersWaitForBorrowsOnePlace(t *testing.T) {
	eachKind(t, and(queues, lendsToAwaited), fixed(2, 9), func(r *rig) {
		r.execute(1, 2)
		r.running(1, 2)
		r.execute(3)
		f := r.submit(background, 9)
		first := r.getInside(1, f).blocks()
		second := r.getInside(2, f).blocks()
		r.running(1, 2, 9)
		r.finish(9)
		first.returns(nil)
		second.returns(nil)
		r.running(1, 2)
	})
}

func TestThePlaceComesBackHoweverTheAwaitedTaskEnds(t *testing.T) {
	for name, ending := range map[string]struct {
		end  func(*rig, int)
		want error
	}{
		"error":  {(*rig).fail, errPlanned},
		"panic":  {(*rig).explode, errPlanned},
		"Goexit": {(*rig).goexit, pools.ErrGoexit},
	} {
		t.Run(name, func(t *testing.T) {
			each(t, queues, fixed(1, 9), func(r *rig) {
				r.execute(1)
				f := r.submit(background, 2)
				r.execute(3)
				get := r.getInside(1, f).blocks()
				ending.end(r, 2)
				get.returns(ending.want)
				r.running(1)
				r.finish(1)
				r.running(3)
			})
		})
	}
}

func TestThePlaceStaysEmptyUntilTheAwaitedTaskIsDue(t *testing.T) {
	eachKind(t, and(scheduled, lendsToAwaited), fixed(1, 9), func(r *rig) {
		r.execute(1, 2)
		get := r.getInside(1, r.schedule(9, sec)).blocks()
		time.Sleep(sec - 1)
		r.running(1)
		time.Sleep(time.Nanosecond)
		r.running(1, 9)
		r.finish(9)
		get.returns(nil)
	})
}

func TestCancellingTheAwaitedTaskEndsTheWaitAndLetsNoOtherIn(t *testing.T) {
	eachKind(t, and(scheduled, lendsToAwaited), fixed(1, 9), func(r *rig) {
		r.execute(1, 2)
		f := r.schedule(9, sec)
		get := r.getInside(1, f).blocks()
		f.Cancel()
		get.returns(context.Canceled)
		r.running(1)
	})
}

func TestTheAwaitedTaskWaitsForAPause(t *testing.T) {
	eachKind(t, flowing, fixed(1, 9), func(r *rig) {
		r.execute(1)
		r.running(1)
		r.Pausing().Pause()
		get := r.getInside(1, r.submit(background, 2)).blocks()
		time.Sleep(time.Minute)
		r.running(1)
		r.Pausing().Resume()
		r.running(1, 2)
		r.finish(2)
		get.returns(nil)
	})
}

func TestTheAwaitedTaskWaitsForTheRate(t *testing.T) {
	eachKind(t, flowing, fixed(1, 9), func(r *rig) {
		r.configure(pools.WithRate(1, sec, 1))
		r.execute(1)
		get := r.getInside(1, r.submit(background, 2)).blocks()
		time.Sleep(sec - 1)
		r.running(1)
		time.Sleep(time.Nanosecond)
		r.running(1, 2)
		r.finish(2)
		get.returns(nil)
	})
}

func TestThePlaceStaysEmptyWhileTheAwaitedTaskBacksOff(t *testing.T) {
	eachKind(t, and(flowing, lendsToAwaited), fixed(1, 9), func(r *rig) {
		r.configure(pools.WithRetry(2, sec, sec))
		r.execute(1, 2)
		flaky := taskThat(9, func(ctx context.Context) error {
			if pools.Attempt(ctx) == 1 {
				return errFlaky
			}
			return nil
		})
		call := r.inside(1, func() error { return errorOf(r.Call(background, flaky)) }).blocks()
		equal(r.t, "BackingOff", r.stats().BackingOff, 1)
		r.running(1)
		time.Sleep(2 * sec)
		call.returns(nil)
		r.running(1)
	})
}

func TestAWaitThatItsContextEndsPassesMaxUntilTheStandInHasFinished(t *testing.T) {
	eachKind(t, queues, fixed(1, 9), func(r *rig) {
		r.execute(1)
		f := r.submit(background, 2)
		r.execute(3, 4)
		ctx := within(r.t, sec)
		get := r.inside(1, func() error { return errorOf(f.Get(ctx)) }).blocks()
		time.Sleep(sec)
		get.returns(context.DeadlineExceeded)
		r.running(1, 2)
		r.finish(1)
		r.running(2)
		r.finish(2)
		r.running(3)
	})
}

func TestAWaitForDoneLendsNothing(t *testing.T) {
	eachKind(t, queues, fixed(1, 9), func(r *rig) {
		r.execute(1)
		f := r.submit(background, 2)
		wait := r.inside(1, func() error {
			<-f.Done()
			return nil
		})
		time.Sleep(time.Minute)
		r.running(1)
		f.Cancel()
		wait.returns(nil)
		equal(r.t, "log lines", len(r.calls("log")), 0)
	})
}

// The handler of these pools fails if it has to share its state.
func TestEachStandInHasAStateOfItsOwnWhichIsStoppedWhenItLeaves(t *testing.T) {
	const depth = 6
	eachKind(t, and(stateful, waitsForRoom), fixed(1, 1), func(r *rig) {
		r.execute(1)
		for id := 1; id < depth; id++ {
			r.inside(id, func() error { return errorOf(r.Call(background, r.task(id+1))) }).blocks()
		}
		equal(r.t, "states started", len(r.calls("start")), depth)
		for id := depth; id > 0; id-- {
			r.finish(id)
		}
		equal(r.t, "Failed", r.stats().Failed, 0)
		equal(r.t, "states stopped", len(r.calls("stop")), depth-1)
	})
}

func TestAStandInThatCannotStartFailsTheAwaitedTask(t *testing.T) {
	eachWayToWait(t, and(stateful, waitsForRoom), fixed(1, 1), func(r *rig, wait submitAndWait) {
		r.execute(1)
		r.running(1)
		r.on("start", refusing)
		call := r.inside(1, func() error { return wait(background, r.task(2)) })
		time.Sleep(time.Minute)
		call.returns(errPlanned)
		equalSlices(r.t, "tasks that ran", r.order(), []int{1})
	})
}
