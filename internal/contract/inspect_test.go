//go:build withpools

package contract

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/contract/opspools"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestRunningHasTheLongestFirst(t *testing.T) {
	eachOpsPool(t, unbatchedPools, func(r *opsRig) {
		r.wantLists("", "")
		r.execute("a", 2*sec)
		r.until(sec)
		r.execute("b", day)
		r.wantLists("a#1@0s b#1@1s", "")
		r.until(2 * sec)
		r.wantLists("b#1@1s", "")
		r.execute("c", day)
		r.wantLists("b#1@1s c#1@2s", "")
	})
}

func TestATaskIsNotRunningOnceItsCallHasReturned(t *testing.T) {
	eachOpsPool(t, unbatchedPools+" Batch", func(r *opsRig) {
		for _, end := range []func(){func() {}, func() { panic("oops") }, runtime.Goexit} {
			_, _ = r.Call(background, opsJob{Name: "a", Do: func(context.Context) error {
				equal(r.T, "running, seen from the task", len(r.Running()), 1)
				end()
				return nil
			}})
			equal(r.T, "running afterwards", len(r.Running()), 0)
		}
	})
}

func TestWaitingHasTheNextFirstAndLeavesThemQueued(t *testing.T) {
	eachOpsPool(t, queueingPools, func(r *opsRig) {
		r.execute("a", day)
		r.execute("b c", sec)
		cancelled := r.admitted(r.submit(background, r.job("x", sec)))
		r.admitted(r.submit(background, r.job("d", sec)))
		r.execute("e", sec)
		r.wantLists("a#1@0s b#1@0s", "c x d e")
		cancelled.Cancel()
		for limit, want := range map[int]string{-1: "", 0: "", 1: "c", 2: "c d", 3: "c d e", 4: "c d e"} {
			equal(r.T, fmt.Sprint("Waiting ", limit), joinedNames(r.Waiting(limit)), want)
		}
		r.until(sec)
		r.wantLists("a#1@0s c#1@1s", "d e")
		r.until(time.Minute)
		r.wantStarts("a@0s b@0s c@1s d@2s e@3s")
	})
}

func TestWaitingIsInTheOrderOfALongQueue(t *testing.T) {
	eachOpsPool(t, "Plain Ranked Helping Timed FlowTimed", func(r *opsRig) {
		r.execute("a b", day)
		random := rand.New(rand.NewPCG(1, 2))
		for i := range 600 {
			j := opsJob{Name: fmt.Sprint(i), Rank: 1 + random.IntN(50)}
			if r.schedule != nil {
				r.admitted(r.schedule(j, time.Duration(j.Rank)*sec))
			} else {
				must(r.T, r.Execute(background, j))
			}
		}
		some, all := r.Waiting(300), r.Waiting(1000)
		equal(r.T, "Waiting", joinedNames(all), joinedNames(r.ShutdownNow()))
		equal(r.T, "its first half", joinedNames(some), joinedNames(all[:len(all)/2]))
	}, pools.WithQueueCapacity(600))
}

// A walk of a heap allocates for the jobs that it passes, which makes that countable.
func TestWaitingDoesNotKeepPassingCancelledTasks(t *testing.T) {
	const tasks, cancelled = 4000, 1900
	eachOpsPool(t, "Ranked Timed", func(r *opsRig) {
		r.execute("a b", day)
		var futures []jobFuture
		for i := range tasks {
			futures = append(futures, r.admitted(r.submit(background, opsJob{Name: fmt.Sprint(i), Rank: 1})))
		}
		for _, f := range futures[:cancelled] {
			f.Cancel()
		}
		equal(r.T, "Waiting", joinedNames(r.Waiting(1)), fmt.Sprint(cancelled))
		if allocations := testing.AllocsPerRun(1, func() { r.Waiting(1) }); allocations > 50 {
			r.Errorf("Waiting(1) allocates %v times", allocations)
		}
	}, pools.WithQueueCapacity(tasks))
}

func TestABlockedSubmittersTaskIsNotWaiting(t *testing.T) {
	eachOpsPool(t, "Direct", func(r *opsRig) {
		r.execute("a b", day)
		go func() { _ = r.Execute(background, r.job("c", day)) }()
		r.wantLists("a#1@0s b#1@0s", "")
	})
}

func TestRunningHasWhatACallerRuns(t *testing.T) {
	eachOpsPool(t, "Helping", func(r *opsRig) {
		r.execute("a b c", day)
		r.until(sec)
		go func() { _ = r.Execute(background, r.job("d", sec)) }()
		r.wantLists("a#1@0s b#1@0s d#1@1s", "c")
		r.until(2 * sec)
		r.wantLists("a#1@0s b#1@0s", "c")
	}, pools.WithQueueCapacity(1))
}

func TestRunningHasRootsAndNoForks(t *testing.T) {
	eachOpsPool(t, "Tree", func(r *opsRig) {
		must(r.T, r.Execute(background, opsJob{Name: "root", Fork: new(r.job("fork", day))}))
		r.wantStarts("fork@0s")
		r.wantLists("root#1@0s", "")
	})
}

func TestATaskWhoseWorkerIsStarting(t *testing.T) {
	for name, running := range map[string]string{"Direct": "", "Flow": "a#1@0s"} {
		eachOpsPool(t, name, func(r *opsRig) {
			r.script.Start = func() { time.Sleep(sec) }
			r.execute("a", day)
			r.wantLists(running, "")
			equal(r.T, "Active", r.Stats().Active, 1)
		})
	}
}

func TestListsFollowARetry(t *testing.T) {
	eachOpsPool(t, "Flow FlowTimed", func(r *opsRig) {
		must(r.T, r.Execute(background, opsJob{Name: "a1", Key: "a", Do: func(context.Context) error {
			time.Sleep(sec)
			return errFlaky
		}}))

		r.execute("a2", 0)
		r.wantLists("a1#1@0s", "a2")
		r.until(sec)
		r.wantLists("", "a1 a2")
		r.until(2 * sec)
		r.wantLists("a1#2@2s", "a2")
	})
}

func TestListsHaveEachTaskOfABatch(t *testing.T) {
	eachOpsPool(t, "Batch", func(r *opsRig) {
		r.execute("b1 a1 a2", day)
		r.wantLists("a1#1@0s a2#1@0s", "b1")
	})
}

func TestListsFollowAPeriodicTask(t *testing.T) {
	eachOpsPool(t, scheduledPools, func(r *opsRig) {
		r.admitted(r.repeat(r.job("a", sec), time.Minute))
		r.wantLists("a#1@0s", "")
		r.until(sec)
		r.wantLists("", "a")
		r.until(time.Minute)
		r.wantLists("a#1@1m0s", "")
	})
}

// Whatever a task waits for, it is in one list, once.
func TestListsAgreeWithStats(t *testing.T) {
	eachOpsPool(t, queueingPools+" Batch", func(r *opsRig) {
		random := rand.New(rand.NewPCG(3, 4))
		var futures []jobFuture
		flow, _ := r.opsPool.(*opspools.FlowPool)
		for i := 0; i < 400 && !r.Failed(); i++ {
			key := string(rune('a' + random.IntN(6)))
			switch step := random.IntN(10); {
			case step < 5:
				j, fails := r.job(fmt.Sprint(key, i), time.Duration(random.IntN(3))*sec), random.IntN(3) == 0
				if j.Rank = random.IntN(5); fails {
					j.Do = failingJob(key).Do
				}
				futures = append(futures, r.admitted(r.submit(background, j)))
			case step < 7:
				time.Sleep(time.Duration(random.IntN(1500)) * time.Millisecond)
			case step == 7 && len(futures) > 0:
				futures[max(len(futures)-1-random.IntN(8), 0)].Cancel()
			case step == 8 && r.schedule != nil:
				futures = append(futures, r.admitted(r.schedule(r.job(fmt.Sprint(key, i), sec), 3*sec)))
			case step == 8 && flow != nil:
				flow.PauseKey(key, 2*sec)
			case flow != nil:
				must(r.T, flow.Configure(pools.WithKeyConcurrency(1+random.IntN(2)), pools.WithKeyRate(1, sec, 1)))
			}
			synctest.Wait()
			stats, running, listed := r.Stats(), r.Running(), r.Waiting(pools.Unbounded)
			equal(r.T, "running", len(running), stats.Active)
			equal(r.T, "waiting", len(listed), stats.Queued)
			for _, run := range running {
				listed = append(listed, run.Task)
			}
			names := slices.Sorted(strings.FieldsSeq(joinedNames(listed)))
			equal(r.T, "different tasks", len(slices.Compact(names)), len(listed))
		}
	}, pools.WithQueueCapacity(400))
}

// A stop gives up the lock now and then, while it empties a long queue.
func TestListsMayBeReadDuringWorkAndAStop(t *testing.T) {
	eachOpsPool(t, queueingPools+" Batch", func(r *opsRig) {
		var readers sync.WaitGroup
		defer readers.Wait()
		readers.Go(func() {
			for r.Stats().State != pools.Terminated {
				listed := r.Waiting(20)
				for _, run := range r.Running() {
					listed = append(listed, run.Task)
				}
				equal(r.T, "a task has no name", slices.ContainsFunc(listed, func(j opsJob) bool { return j.Name == "" }), false)
				runtime.Gosched()
			}
		})
		for i := range 3000 {
			lasts := time.Duration(i/500) * day
			if _, err := r.submit(background, r.job(fmt.Sprint(i%7, i), lasts)); err != nil {
				r.Error(err)
			}
		}
		r.ShutdownNow()
	}, pools.WithQueueCapacity(3000))
}
