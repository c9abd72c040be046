//go:build generated

package suite

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

func TestBelowCoreATaskGetsANewWorkerThoughOneIsIdle(t *testing.T) {
	each(t, all, fixed(2, 1), func(r *rig) {
		equal(r, "workers of a new pool", r.stats().Workers, 0)
		for i, want := range []int{1, 2, 2} {
			r.execute(i)
			r.finish(i)
			equal(r, "workers", r.stats().Workers, want)
		}
	})
}

func TestAWorkerBeyondCoreRunsTheNewTaskAheadOfAFullQueue(t *testing.T) {
	each(t, and(elastic, queues, not(eager)), size{1, 2, 2}, func(r *rig) {
		r.execute(1, 2, 3)
		r.running(1)
		r.execute(4)
		r.running(1, 4)
		r.is(r.TryExecute(bg, r.task(5)), pools.ErrRejected)
	})
}

func TestAnEagerPoolReachesMaxBeforeItQueues(t *testing.T) {
	each(t, and(elastic, queues, eager), size{1, 2, 2}, func(r *rig) {
		r.execute(1)
		r.finish(1)
		r.execute(2)
		equal(r, "workers, when one was idle", r.stats().Workers, 1)
		r.execute(3, 4)
		r.running(2, 3)
		equal(r, "queued", r.stats().Queued, 1)
	})
}

func TestCoreZeroStillGetsAWorker(t *testing.T) {
	each(t, elastic, size{0, 2, 5}, func(r *rig) {
		r.execute(1)
		r.running(1)
	})
}

func TestABurstFillsIdleWorkersAndThenTheQueue(t *testing.T) {
	for name, warm := range map[string]func(*rig){
		"cold":       func(*rig) {},
		"prestarted": func(r *rig) { equal(r, "prestarted", r.Prestart(), 2) },
		"idle":       func(r *rig) { r.execute(8, 9); r.finish(8, 9) },
	} {
		t.Run(name, func(t *testing.T) {
			each(t, all, fixed(2, 1), func(r *rig) {
				warm(r)
				room := 2 + r.Stats().QueueCapacity
				for id := range room {
					r.is(r.TryExecute(bg, r.task(id)), nil)
				}
				r.is(r.TryExecute(bg, r.task(room)), pools.ErrRejected)
				equal(r, "active at once", r.Stats().Active, 2)
				r.running(0, 1)
			})
		})
	}
}

func TestATaskAdmittedToAWorkerIsNeverHandedBack(t *testing.T) {
	each(t, contextual, fixed(2, 1), func(r *rig) {
		r.Prestart()
		r.execute(1, 2)
		same(r, "handed back", idsOf(r.ShutdownNow()), nil)
		r.running(1, 2)
		r.is(context.Cause(r.ctx(1)), pools.ErrShutdown)
		r.is(context.Cause(r.ctx(2)), pools.ErrShutdown)
	})
}

func TestABurstWakesEveryIdleWorkerThoughNoTaskReturns(t *testing.T) {
	each(t, all, fixed(5, 1), func(r *rig) {
		r.Prestart()
		r.running()
		r.execute(1, 2, 3, 4, 5)
		r.running(1, 2, 3, 4, 5)
	})
}

func TestACrowdAtAColdPoolNeverPassesMax(t *testing.T) {
	each(t, all, fixed(3, 2), func(r *rig) {
		var crowd sync.WaitGroup
		for id := range 64 {
			crowd.Go(func() { _ = r.TryExecute(bg, r.task(id)) })
		}
		crowd.Wait()
		s := r.stats()
		equal(r, "largest", s.LargestWorkers, 3)
		equal(r, "accepted", int(s.Accepted), 3+s.QueueCapacity)
		equal(r, "accepted and rejected", s.Accepted+s.Rejected, 64)
	})
}

func TestBlockingSubmitsThroughOneSlotNeverStall(t *testing.T) {
	each(t, policy(Block), fixed(1, 1), func(r *rig) {
		for id := range 2000 {
			r.is(r.Execute(bg, instant(id)), nil)
		}
		r.is(r.WaitIdle(bg), nil)
		equal(r, "completed", r.Stats().Completed, 2000)
	})
}

func TestExecuteBatchIsALoopOfExecute(t *testing.T) {
	each(t, queues, fixed(1, 2), func(r *rig) {
		var n int
		r.finish(4) // caller-runs must not wait for it
		batch := r.begin(func() (err error) { n, err = r.ExecuteBatch(bg, r.tasks(1, 2, 3, 4)); return err })
		switch r.Policy {
		case Abort:
			batch.returns(pools.ErrRejected)
			equal(r, "n", n, 3)
			return
		case Block:
			batch.blocks()
			r.finish(1)
		case Discard:
			r.dropped(pools.ErrDiscarded, 4)
		case DiscardOldest:
			r.dropped(pools.ErrDiscarded, 2)
		case CallerRuns:
			equal(r, "run by the caller", r.stats().CallerRuns, 1)
		case Custom:
			equal(r, "calls of the reject hook", len(r.calls("reject")), 1)
		}
		batch.returns(nil)
		equal(r, "n", n, 4)
	})
}

func TestALongBatchKeepsItsOrder(t *testing.T) {
	each(t, policy(Block), fixed(1, 300), func(r *rig) {
		var tasks []Task
		var got, want []int
		for id := range 1000 {
			want = append(want, id)
			tasks = append(tasks, Task{Key: id, Body: func(context.Context) (int, error) { got = append(got, id); return 0, nil }})
		}
		n, err := r.ExecuteBatch(bg, tasks)
		r.is(err, nil)
		r.is(r.Close(), nil)
		equal(r, "n", n, 1000)
		same(r, "order", got, want)
	})
}

func TestAnIdlePoolDoesNothing(t *testing.T) {
	each(t, all, fixed(2, 1), func(r *rig) {
		r.execute(1, 2)
		r.finish(1, 2)
		time.Sleep(2 * time.Minute)
		equal(r, "timers that fired in an idle day", timersFiredIn(24*time.Hour), 0)
	})
}
