//go:build withpools

package opscontract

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

	"github.com/poolgen/poolgen/internal/opscontract/testpool"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestRunningHasTheLongestFirst(t *testing.T) {
	on(t, unbatched, func(r *rig) {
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
	on(t, unbatched+" Batch", func(r *rig) {
		for _, end := range []func(){func() {}, func() { panic("oops") }, runtime.Goexit} {
			_, _ = r.Call(background, Job{Name: "a", Do: func(context.Context) error {
				equal(r, "running, seen from the task", len(r.Running()), 1)
				end()
				return nil
			}})
			equal(r, "running afterwards", len(r.Running()), 0)
		}
	})
}

func TestWaitingHasTheNextFirstAndLeavesThemQueued(t *testing.T) {
	on(t, queueing, func(r *rig) {
		r.execute("a", day)
		r.execute("b c", sec)
		cancelled := r.admitted(r.submit(background, r.job("x", sec)))
		r.admitted(r.submit(background, r.job("d", sec)))
		r.execute("e", sec)
		r.wantLists("a#1@0s b#1@0s", "c x d e")
		cancelled.Cancel()
		for limit, want := range map[int]string{-1: "", 0: "", 1: "c", 2: "c d", 3: "c d e", 4: "c d e"} {
			equal(r, fmt.Sprint("Waiting ", limit), namesOf(r.Waiting(limit)), want)
		}
		r.until(sec)
		r.wantLists("a#1@0s c#1@1s", "d e")
		r.until(time.Minute)
		r.wantStarts("a@0s b@0s c@1s d@2s e@3s")
	})
}

func TestWaitingIsInTheOrderOfALongQueue(t *testing.T) {
	on(t, "Plain Ranked Helping Timed FlowTimed", func(r *rig) {
		r.execute("a b", day)
		random := rand.New(rand.NewPCG(1, 2))
		for i := range 600 {
			j := Job{Name: fmt.Sprint(i), Rank: 1 + random.IntN(50)}
			if r.schedule != nil {
				r.admitted(r.schedule(j, time.Duration(j.Rank)*sec))
			} else {
				r.must(r.Execute(background, j))
			}
		}
		some, all := r.Waiting(300), r.Waiting(1000)
		equal(r, "Waiting", namesOf(all), namesOf(r.ShutdownNow()))
		equal(r, "its first half", namesOf(some), namesOf(all[:len(all)/2]))
	}, pools.WithQueueCapacity(600))
}

// A walk of a heap allocates for the jobs that it passes, which makes that countable.
func TestWaitingDoesNotKeepPassingCancelledTasks(t *testing.T) {
	const tasks, cancelled = 4000, 1900
	on(t, "Ranked Timed", func(r *rig) {
		r.execute("a b", day)
		var futures []future
		for i := range tasks {
			futures = append(futures, r.admitted(r.submit(background, Job{Name: fmt.Sprint(i), Rank: 1})))
		}
		for _, f := range futures[:cancelled] {
			f.Cancel()
		}
		equal(r, "Waiting", namesOf(r.Waiting(1)), fmt.Sprint(cancelled))
		if allocations := testing.AllocsPerRun(1, func() { r.Waiting(1) }); allocations > 50 {
			r.Errorf("Waiting(1) allocates %v times", allocations)
		}
	}, pools.WithQueueCapacity(tasks))
}

func TestABlockedSubmittersTaskIsNotWaiting(t *testing.T) {
	on(t, "Direct", func(r *rig) {
		r.execute("a b", day)
		go func() { _ = r.Execute(background, r.job("c", day)) }()
		r.wantLists("a#1@0s b#1@0s", "")
	})
}

func TestRunningHasWhatACallerRuns(t *testing.T) {
	on(t, "Helping", func(r *rig) {
		r.execute("a b c", day)
		r.until(sec)
		go func() { _ = r.Execute(background, r.job("d", sec)) }()
		r.wantLists("a#1@0s b#1@0s d#1@1s", "c")
		r.until(2 * sec)
		r.wantLists("a#1@0s b#1@0s", "c")
	}, pools.WithQueueCapacity(1))
}

func TestRunningHasRootsAndNoForks(t *testing.T) {
	on(t, "Tree", func(r *rig) {
		r.must(r.Execute(background, Job{Name: "root", Fork: new(r.job("fork", day))}))
		r.wantStarts("fork@0s")
		r.wantLists("root#1@0s", "")
	})
}

func TestATaskWhoseWorkerIsStarting(t *testing.T) {
	for name, running := range map[string]string{"Direct": "", "Flow": "a#1@0s"} {
		on(t, name, func(r *rig) {
			r.script.Start = func() { time.Sleep(sec) }
			r.execute("a", day)
			r.wantLists(running, "")
			equal(r, "Active", r.Stats().Active, 1)
		})
	}
}

func TestListsFollowARetry(t *testing.T) {
	on(t, "Flow FlowTimed", func(r *rig) {
		r.must(r.Execute(background, Job{Name: "a1", Key: "a", Do: func(context.Context) error {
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
	on(t, "Batch", func(r *rig) {
		r.execute("b1 a1 a2", day)
		r.wantLists("a1#1@0s a2#1@0s", "b1")
	})
}

func TestListsFollowAPeriodicTask(t *testing.T) {
	on(t, scheduled, func(r *rig) {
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
	on(t, queueing+" Batch", func(r *rig) {
		random := rand.New(rand.NewPCG(3, 4))
		var futures []future
		flow, _ := r.pool.(*testpool.FlowPool)
		for i := 0; i < 400 && !r.Failed(); i++ {
			key := string(rune('a' + random.IntN(6)))
			switch step := random.IntN(10); {
			case step < 5:
				j, fails := r.job(fmt.Sprint(key, i), time.Duration(random.IntN(3))*sec), random.IntN(3) == 0
				if j.Rank = random.IntN(5); fails {
					j.Do = failing(key).Do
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
				r.must(flow.Configure(pools.WithKeyConcurrency(1+random.IntN(2)), pools.WithKeyRate(1, sec, 1)))
			}
			synctest.Wait()
			stats, running, listed := r.Stats(), r.Running(), r.Waiting(pools.Unbounded)
			equal(r, "running", len(running), stats.Active)
			equal(r, "waiting", len(listed), stats.Queued)
			for _, run := range running {
				listed = append(listed, run.Task)
			}
			names := slices.Sorted(strings.FieldsSeq(namesOf(listed)))
			equal(r, "different tasks", len(slices.Compact(names)), len(listed))
		}
	}, pools.WithQueueCapacity(400))
}

// A stop gives up the lock now and then, while it empties a long queue.
func TestListsMayBeReadDuringWorkAndAStop(t *testing.T) {
	on(t, queueing+" Batch", func(r *rig) {
		var readers sync.WaitGroup
		defer readers.Wait()
		readers.Go(func() {
			for r.Stats().State != pools.Terminated {
				listed := r.Waiting(20)
				for _, run := range r.Running() {
					listed = append(listed, run.Task)
				}
				equal(r, "a task has no name", slices.ContainsFunc(listed, func(j Job) bool { return j.Name == "" }), false)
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
