//go:build withpools

package contract

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestBelowCoreATaskGetsANewWorkerThoughOneIsIdle(t *testing.T) {
	each(t, all, fixed(2, 1), func(r *rig) {
		equal(r.t, "workers of a new pool", r.stats().Workers, 0)
		for i, want := range []int{1, 2, 2} {
			r.execute(i)
			r.finish(i)
			equal(r.t, "workers", r.stats().Workers, want)
		}
	})
}

func TestAWorkerBeyondCoreRunsTheNewTaskAheadOfAFullQueue(t *testing.T) {
	each(t, and(elastic, queues, not(eager)), size{1, 2, 2}, func(r *rig) {
		r.execute(1, 2, 3)
		r.running(1)
		r.execute(4)
		r.running(1, 4)
		wantError(r.t, r.TryExecute(background, r.task(5)), pools.ErrRejected)
	})
}

func TestAnEagerPoolReachesMaxBeforeItQueues(t *testing.T) {
	each(t, and(elastic, queues, eager), size{1, 2, 2}, func(r *rig) {
		r.execute(1)
		r.finish(1)
		r.execute(2)
		equal(r.t, "workers, when one was idle", r.stats().Workers, 1)
		r.execute(3, 4)
		r.running(2, 3)
		equal(r.t, "queued", r.stats().Queued, 1)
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
		"prestarted": func(r *rig) { equal(r.t, "prestarted", r.Prestart(), 2) },
		"idle":       func(r *rig) { r.execute(8, 9); r.finish(8, 9) },
	} {
		t.Run(name, func(t *testing.T) {
			each(t, all, fixed(2, 1), func(r *rig) {
				warm(r)
				room := 2 + r.Stats().QueueCapacity
				for id := range room {
					must(r.t, r.TryExecute(background, r.task(id)))
				}
				wantError(r.t, r.TryExecute(background, r.task(room)), pools.ErrRejected)
				equal(r.t, "active at once", r.Stats().Active, 2)
				r.running(0, 1)
			})
		})
	}
}

func TestATaskAdmittedToAWorkerIsNeverHandedBack(t *testing.T) {
	each(t, contextual, fixed(2, 1), func(r *rig) {
		r.Prestart()
		r.execute(1, 2)
		equalSlices(r.t, "handed back", idsOf(r.ShutdownNow()), nil)
		r.running(1, 2)
		wantError(r.t, context.Cause(r.ctx(1)), pools.ErrShutdown)
		wantError(r.t, context.Cause(r.ctx(2)), pools.ErrShutdown)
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
			crowd.Go(func() { _ = r.TryExecute(background, r.task(id)) })
		}
		crowd.Wait()
		s := r.stats()
		equal(r.t, "largest", s.LargestWorkers, 3)
		equal(r.t, "accepted", int(s.Accepted), 3+s.QueueCapacity)
		equal(r.t, "accepted and rejected", s.Accepted+s.Rejected, 64)
	})
}

func TestBlockingSubmitsThroughOneSlotNeverStall(t *testing.T) {
	each(t, policy(variant.Block), fixed(1, 1), func(r *rig) {
		for id := range 2000 {
			must(r.t, r.Execute(background, instant(id)))
		}
		must(r.t, r.WaitIdle(background))
		equal(r.t, "completed", r.Stats().Completed, 2000)
	})
}

func TestExecuteBatchIsALoopOfExecute(t *testing.T) {
	each(t, queues, fixed(1, 2), func(r *rig) {
		var n int
		r.finish(4) // caller-runs must not wait for it
		batch := r.begin(func() (err error) { n, err = r.ExecuteBatch(background, r.tasks(1, 2, 3, 4)); return err })
		switch r.Policy {
		case variant.Abort:
			batch.returns(pools.ErrRejected)
			equal(r.t, "n", n, 3)
			return
		case variant.Block:
			batch.blocks()
			r.finish(1)
		case variant.Discard:
			r.dropped(pools.ErrDiscarded, 4)
		case variant.DiscardOldest:
			r.dropped(pools.ErrDiscarded, 2)
		case variant.CallerRuns:
			equal(r.t, "run by the caller", r.stats().CallerRuns, 1)
		case variant.Custom:
			equal(r.t, "calls of the reject hook", len(r.calls("reject")), 1)
		}
		batch.returns(nil)
		equal(r.t, "n", n, 4)
	})
}

func TestALongBatchKeepsItsOrder(t *testing.T) {
	each(t, policy(variant.Block), fixed(1, 300), func(r *rig) {
		var tasks []Task
		var got, want []int
		for id := range 1000 {
			want = append(want, id)
			tasks = append(tasks, Task{Key: id, Body: func(context.Context) (int, error) { got = append(got, id); return 0, nil }})
		}
		n, err := r.ExecuteBatch(background, tasks)
		must(r.t, err)
		must(r.t, r.Close())
		equal(r.t, "n", n, 1000)
		equalSlices(r.t, "order", got, want)
	})
}

func TestAnIdlePoolDoesNothing(t *testing.T) {
	each(t, all, fixed(2, 1), func(r *rig) {
		r.execute(1, 2)
		r.finish(1, 2)
		time.Sleep(2 * time.Minute)
		equal(r.t, "timers that fired in an idle day", timersFiredIn(24*time.Hour), 0)
	})
}
