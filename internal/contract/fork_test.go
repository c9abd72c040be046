//go:build withpools

package contract

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

var forkJoin = queue(variant.ForkJoin)

// forkers returns the fork/join pools with an error result and without.
func forkers() []Subject {
	return slices.DeleteFunc(slices.Clone(variant.Subjects), func(s Subject) bool { return !forkJoin(s.Variant) || s.Crash })
}

func oneForker() []Subject { return forkers()[:min(1, len(forkers()))] }

func errorlessForkers() []Subject {
	return slices.DeleteFunc(forkers(), func(s Subject) bool { return !s.NoError })
}

func split(f func(Scope) (int, error)) Task { return Task{Split: f} }

func (r *rig) root(f func(Scope) (int, error)) Future {
	r.t.Helper()
	return r.keep(r.Submit(background, split(f)))
}

// hold blocks the calling task as the task id does, without its pool knowing.
func (r *rig) hold(s Scope, id int) (int, error) {
	return r.task(id).Body(context.WithValue(s.Context(), workerKey{}, s.Worker))
}

type workerKey struct{}

func fib(n int) Task {
	return split(func(s Scope) (int, error) {
		if n < 2 {
			return n, nil
		}
		first, second := s.Fork(fib(n-1)), s.Fork(fib(n-2))
		if n%3 == 0 {
			first, second = second, first
		}
		a, _ := first()
		b, err := second()
		return a + b, err
	})
}

func TestAnyNumberOfWorkersCompletesARecursion(t *testing.T) {
	for _, workers := range []int{1, 2, 7, pools.Unbounded} {
		eachOf(t, forkers(), fixed(workers, 1), func(r *rig) {
			r.outcome(r.keep(r.Submit(background, fib(13))), 233, nil)
			s := r.stats()
			check(r.t, s.Accepted == 1 && s.Workers <= workers && (workers > 1 || s.Steals == 0 && s.LargestWorkers == 1), "got %+v", s)
		})
	}
}

// needThieves spares a slow test its run on one processor, where little is stolen.
func needThieves(t *testing.T) {
	if runtime.GOMAXPROCS(0) == 1 {
		t.Skip("runs on several processors only")
	}
}

func TestADepthOfAHundredThousand(t *testing.T) {
	needThieves(t)
	var chain func(depth int, bottom func() (int, error)) Task
	chain = func(depth int, bottom func() (int, error)) Task {
		return split(func(s Scope) (int, error) {
			if depth == 0 {
				return bottom()
			}
			below, err := s.Fork(chain(depth-1, bottom))()
			return below + 1, err
		})
	}
	eachOf(t, oneForker(), fixed(2, 1), func(r *rig) {
		r.outcome(r.keep(r.Submit(background, chain(100_000, func() (int, error) { return 0, nil }))), 100_000, nil)
	})
	eachOf(t, errorlessForkers(), fixed(1, 1), func(r *rig) {
		_, err := r.Call(background, chain(100_000, plannedPanic))
		r.panicked(err)
		r.reported(errPlanned)
	})
}

func TestAMillionUnjoinedForksRunAndGiveBackTheirMemory(t *testing.T) {
	needThieves(t)
	eachOf(t, errorlessForkers(), fixed(2, 1), func(r *rig) {
		var runs atomic.Int32
		before := liveHeap()
		leaf := Task{Body: func(context.Context) (int, error) { runs.Add(1); return 0, nil }}
		r.outcome(r.root(func(s Scope) (int, error) {
			for range 1_000_000 {
				s.Fork(leaf)
			}
			return 7, nil
		}), 7, nil)
		equal(r.t, "forks that ran", runs.Load(), 1_000_000)
		kept := liveHeap() - before
		check(r.t, kept < 1<<20, "%d bytes stay", kept)
	})
}

func TestRoundsOfJoinsInForkOrderReuseTheirFrames(t *testing.T) {
	eachOf(t, forkers(), fixed(1, 1), func(r *rig) {
		before := liveHeap()
		r.root(func(s Scope) (int, error) {
			for range 10_000 {
				for _, join := range []Join{s.Fork(instant(1)), s.Fork(instant(2)), s.Fork(instant(3))} {
					_, _ = join()
				}
			}
			return r.hold(s, 0)
		})
		kept := liveHeap() - before
		check(r.t, kept < 100_000, "%d bytes are in use", kept)
	})
}

func TestFreeWorkersStealTheOldestForksOfABlockedTask(t *testing.T) {
	eachOf(t, forkers(), fixed(3, 1), func(r *rig) {
		f := r.root(func(s Scope) (int, error) {
			for id := 1; id <= 5; id++ {
				s.Fork(r.task(id))
			}
			return r.hold(s, 0)
		})
		r.running(0, 1, 2)
		r.finish(1)
		r.running(0, 2, 3)
		r.finish(0)
		r.running(2, 3, 5) // the owner takes the newest
		r.finish(5, 4, 3)
		r.unsettled(f)
		r.finish(2)
		r.outcome(f, 0, nil)
		equal(r.t, "steals", r.stats().Steals, 3)
	})
}

// parkedJoiner starts a root that waits in Join for the task 1, which another worker has.
func (r *rig) parkedJoiner(stolen func(Scope) (int, error)) Future {
	f := r.root(func(s Scope) (int, error) {
		join := s.Fork(split(stolen))
		_, _ = r.hold(s, 0)
		return join()
	})
	r.running(0, 1)
	r.finish(0)
	return f
}

func TestAParkedJoinerHelpsWithItsOwnRoot(t *testing.T) {
	eachOf(t, forkers(), fixed(2, 1), func(r *rig) {
		r.parkedJoiner(func(s Scope) (int, error) {
			_, _ = r.hold(s, 1)
			s.Fork(r.task(2))
			return r.hold(s, 3)
		})
		r.finish(1)
		r.running(2, 3)
	})
}

func TestAJoinerIsNeverBuriedUnderAnotherRoot(t *testing.T) {
	eachOf(t, forkers(), fixed(3, 1), func(r *rig) {
		f := r.parkedJoiner(func(s Scope) (int, error) { return r.hold(s, 1) })
		r.root(func(s Scope) (int, error) {
			s.Fork(r.held(3))
			return r.hold(s, 2)
		})
		r.running(1, 2, 3)
		r.sameWorker(0, 3, false)
		r.execute(4)
		r.running(1, 2, 3)
		r.finish(1)
		r.outcome(f, 10, nil)
		r.running(2, 3, 4)
	})
}

func TestAJoinerPassesOverTheWaitingForksOfAnotherRoot(t *testing.T) {
	eachOf(t, forkers(), fixed(3, 1), func(r *rig) {
		f := r.root(func(s Scope) (int, error) {
			join := s.Fork(r.task(1))
			_, _ = r.hold(s, 0)
			return join()
		})
		r.running(0, 1)
		r.root(func(s Scope) (int, error) {
			s.Fork(r.held(3))
			return r.hold(s, 2)
		})
		r.running(0, 1, 2)
		r.finish(0)
		r.running(1, 2, 3)
		r.sameWorker(0, 3, false)
		r.finish(1)
		r.outcome(f, 10, nil)
	})
}

func TestASpareWorkerStandsInDuringBlock(t *testing.T) {
	eachOf(t, forkers(), fixed(1, 2), func(r *rig) {
		f := r.root(func(s Scope) (int, error) {
			join := s.Fork(r.task(1))
			s.Block(func() { s.Block(func() { _, _ = r.hold(s, 0) }) })
			_, _ = r.hold(s, 4)
			return join()
		})
		r.running(0, 1)
		r.execute(2, 3)
		r.finish(1)
		r.running(0, 2)
		r.finish(0, 2)
		r.running(4) // the spare has left
		equal(r.t, "workers", r.stats().Workers, 1)
		r.finish(4)
		r.outcome(f, 10, nil)
		equal(r.t, "largest", r.stats().LargestWorkers, 2)
	})
}

func TestRunningTasksStillForkAfterShutdown(t *testing.T) {
	eachOf(t, forkers(), fixed(2, 1), func(r *rig) {
		r.root(func(s Scope) (int, error) {
			_, _ = r.hold(s, 0)
			s.Fork(r.task(1))
			return r.hold(s, 2)
		})
		closing := r.begin(r.Close)
		r.finish(0)
		r.running(1, 2)
		r.finish(1, 2)
		closing.returns(nil)
	})
}

func TestTheOldestFailureOfUnjoinedForksBecomesTheTasks(t *testing.T) {
	each(t, forkJoin, fixed(1, 1), func(r *rig) {
		f := r.root(func(s Scope) (int, error) {
			for id := 1; id <= 4; id++ {
				s.Fork(r.task(id))
			}
			return 0, nil
		})
		r.explode(4)
		r.conclude(3, func() (int, error) { return 0, context.DeadlineExceeded })
		r.fail(2)
		r.finish(1)
		_, err := f.Get(background)
		equal(r.t, "error", err, errPlanned)
		r.panicked(r.reported(errPlanned)[0].Err)
	})
}

func TestAFailedTaskSkipsUnstartedForksAndWaitsForTheRest(t *testing.T) {
	for want, end := range map[error]func(*rig, int){errPlanned: (*rig).fail, pools.ErrGoexit: (*rig).goexit, nil: (*rig).explode} {
		each(t, forkJoin, fixed(2, 1), func(r *rig) {
			f := r.root(func(s Scope) (int, error) {
				s.Fork(r.task(1))
				s.Fork(r.task(2))
				return r.hold(s, 0)
			})
			r.running(0, 1)
			end(r, 0)
			r.unsettled(f)
			r.finish(1)
			if _, err := f.Get(background); want == nil {
				r.panicked(err)
			} else {
				wantError(r.t, err, want)
			}
			equal(r.t, "tasks that started", len(r.order()), 2)
		})
	}
}

// withAndWithoutAThief runs a test in which a root forks the task 1 and then holds as the task 0.
func withAndWithoutAThief(t *testing.T, test func(*rig)) {
	for workers := 1; workers <= 2; workers++ {
		eachOf(t, forkers(), fixed(workers, 1), test)
	}
}

func (r *rig) joining(recovered *error) Future {
	f := r.root(func(s Scope) (int, error) {
		join := s.Fork(split(func(s Scope) (int, error) { return s.Fork(r.task(1))() }))
		_, _ = r.hold(s, 0)
		if recovered != nil {
			defer func() { *recovered, _ = recover().(*pools.PanicError) }()
		}
		return join()
	})
	r.runningNow()
	r.finish(0)
	return f
}

func TestAForksPanicReachesTheRootOnceWithItsStack(t *testing.T) {
	withAndWithoutAThief(t, func(r *rig) {
		f := r.joining(nil)
		r.explode(1)
		_, err := f.Get(background)
		r.panicked(err)
		equal(r.t, "message", err.Error(), "panic: planned failure")
		r.panicked(r.reported(errPlanned)[0].Err)
	})
}

func TestAJoinerMayRecoverAForksPanic(t *testing.T) {
	withAndWithoutAThief(t, func(r *rig) {
		var recovered error
		f := r.joining(&recovered)
		r.explode(1)
		r.outcome(f, 0, nil)
		r.panicked(recovered)
		r.reported()
	})
}

func TestGoexitInAForkFailsItsRoot(t *testing.T) {
	withAndWithoutAThief(t, func(r *rig) {
		f := r.joining(new(error))
		r.goexit(1)
		r.outcome(f, 0, pools.ErrGoexit)
		r.outcome(r.keep(r.Submit(background, fib(8))), 21, nil)
	})
}

func TestGoexitInAnAbandonedForkFailsARootThatIgnoresErrors(t *testing.T) {
	each(t, forkJoin, fixed(2, 1), func(r *rig) {
		f := r.root(func(s Scope) (int, error) {
			_, _ = s.Fork(split(func(s Scope) (int, error) {
				s.Fork(r.task(1))
				return r.hold(s, 0)
			}))()
			return 0, nil
		})
		r.running(0, 1)
		r.fail(0)
		r.conclude(1, func() (int, error) { runtime.Goexit(); return 0, nil })
		r.outcome(f, 0, pools.ErrGoexit)
	})
}

func TestOnceTheContextEndsForksAreSkippedIfTheyCanFail(t *testing.T) {
	eachOf(t, forkers(), fixed(1, 1), func(r *rig) {
		ctx, cancel := context.WithCancel(tagged("root"))
		f := r.keep(r.Submit(ctx, split(func(s Scope) (int, error) {
			join := s.Fork(r.task(1))
			cancel()
			return join()
		})))
		if r.finish(1); r.NoError {
			r.outcome(f, 10, nil)
			equal(r.t, "value", tag(r.ctx(1)), "root")
		} else {
			r.outcome(f, 0, context.Canceled)
			equalSlices(r.t, "started", r.order(), nil)
		}
	})
}

func TestAMisusedForkPanicsAndYieldsNoOtherResult(t *testing.T) {
	for name, misuse := range map[string]func(Scope) Join{
		"joined twice": func(s Scope) Join {
			join := s.Fork(instant(1))
			_, _ = join()
			return join
		},
		"joined twice beneath a newer one": func(s Scope) Join {
			join := s.Fork(instant(1))
			s.Fork(instant(2))
			_, _ = join()
			return join
		},
		"outlives its task": func(s Scope) (join Join) {
			_, _ = s.Fork(split(func(s Scope) (int, error) { join = s.Fork(instant(1)); return 0, nil }))()
			return join
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachOf(t, forkers(), fixed(1, 1), func(r *rig) {
				_, err := r.Call(background, split(func(s Scope) (int, error) {
					join := misuse(s)
					s.Fork(instant(3)) // which may take the same frame
					return join()
				}))
				check(r.t, strings.Contains(fmt.Sprint(err), "joined twice, or after"), "got %v", err)
			})
		})
	}
}

func TestHooksConcernOnlyRoots(t *testing.T) {
	each(t, and(forkJoin, allHooks), fixed(2, 1), func(r *rig) {
		r.outcome(r.keep(r.Submit(background, fib(8))), 21, nil)
		equalSlices(r.t, "hooks", r.hookOrder(), []string{"before", "after"})
	})
}

func TestAWorkerThatOnlySearchesIsFreeForARoot(t *testing.T) {
	eachOf(t, forkers(), fixed(2, 1), func(r *rig) {
		for range 200 {
			_, err := r.Call(background, fib(3))
			must(r.t, err)
			open := make(chan struct{})
			for range 3 {
				must(r.t, r.TryExecute(background, Task{Body: func(context.Context) (int, error) { <-open; return 0, nil }}))
			}
			close(open)
			must(r.t, r.WaitIdle(background))
			s := r.Stats()
			equal(r.t, "tasks left when idle", s.Active+s.Queued, 0)
		}
	})
}

func TestAFailedTaskHelpsWhileItWaits(t *testing.T) {
	each(t, forkJoin, fixed(2, 1), func(r *rig) {
		r.root(func(s Scope) (int, error) {
			s.Fork(split(func(s Scope) (int, error) {
				s.Fork(r.task(2))
				return r.hold(s, 1)
			}))
			return r.hold(s, 0)
		})
		r.running(0, 1)
		r.explode(0)
		r.running(1, 2)
		r.goexit(2)
	})
}

func TestASkippedForkHidesNoFailure(t *testing.T) {
	each(t, forkJoin, fixed(1, 1), func(r *rig) {
		f := r.root(func(s Scope) (int, error) {
			s.Fork(r.task(1))
			s.Fork(r.task(2))
			return 0, nil
		})
		r.running(2)
		f.Cancel()
		r.fail(2)
		r.outcome(f, 0, errPlanned)
	})
}

func TestASpikeOfBlockLeavesLittleBehind(t *testing.T) {
	const spike = 300
	eachOf(t, oneForker(), fixed(2, 1), func(r *rig) {
		open := make(chan struct{})
		f := r.root(func(s Scope) (int, error) {
			for range spike {
				s.Fork(split(func(s Scope) (int, error) {
					s.Block(func() { <-open })
					return 0, nil
				}))
			}
			return 0, nil
		})
		equal(r.t, "workers in the spike", r.stats().Workers >= spike, true)
		during := liveHeap()
		close(open)
		r.outcome(f, 0, nil)
		equal(r.t, "workers after it", r.stats().Workers, 2)
		freed := during - liveHeap()
		check(r.t, freed > 4096*spike, "only %d bytes are freed", freed)
	})
}
