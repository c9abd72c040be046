//go:build withpools

package contract

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

func sumOfBoth(a, b Task) Task {
	return split(func(s Scope) (int, error) {
		first, second, err := s.Both(a, b)
		return first + second, err
	})
}

// forkedAndPlain runs test on one worker, with a root that calls Both on the tasks 1 and 2: with
// an empty deque, and with so many forks on offer that the two are plain calls.
func forkedAndPlain(t *testing.T, chosen []Subject, test func(*rig, Future)) {
	for _, offers := range []int{0, 50} {
		t.Run(fmt.Sprint(offers, " offers"), func(t *testing.T) {
			eachOf(t, chosen, fixed(1, 1), func(r *rig) {
				test(r, r.root(func(s Scope) (int, error) {
					for range offers {
						s.Fork(instant(0))
					}
					first, second, err := s.Both(r.task(1), r.task(2))
					return 100*first + second, err
				}))
			})
		})
	}
}

func fallibleForkers() []Subject { return subjects(forkJoin) }

func TestBothReturnsTheResultsInOrder(t *testing.T) {
	forkedAndPlain(t, forkers(), func(r *rig, f Future) {
		r.finish(1, 2)
		r.outcome(f, 1020, nil)
	})
}

func TestAPanicOrGoexitInEitherOfBothFailsTheRoot(t *testing.T) {
	for id := 1; id <= 2; id++ {
		forkedAndPlain(t, forkers(), func(r *rig, f Future) {
			r.explode(id)
			r.finish(3 - id)
			_, err := f.Get(background)
			r.panicked(err)
			r.reported(errPlanned)
		})
		forkedAndPlain(t, forkers(), func(r *rig, f Future) {
			r.goexit(id)
			r.finish(3 - id)
			r.outcome(f, 0, pools.ErrGoexit)
		})
	}
}

func TestBothReturnsTheErrorOfEither(t *testing.T) {
	for id := 1; id <= 2; id++ {
		forkedAndPlain(t, fallibleForkers(), func(r *rig, f Future) {
			r.fail(id)
			r.finish(3 - id)
			_, err := f.Get(background)
			wantError(r.t, err, errPlanned)
			equal(r.t, "tasks that started", len(r.order()), id)
		})
	}
}

func TestOnceTheContextEndsBothSkipsTheSecondIfItCanFail(t *testing.T) {
	forkedAndPlain(t, forkers(), func(r *rig, f Future) {
		r.running(1)
		f.Cancel()
		if r.finish(1, 2); r.NoError {
			r.outcome(f, 1020, nil)
			return
		}
		_, err := f.Get(background)
		wantError(r.t, err, context.Canceled)
		equalSlices(r.t, "started", r.order(), []int{1})
	})
}

func TestBothWaitsForTheSecondAndPrefersTheFirstsError(t *testing.T) {
	for _, order := range [][]int{{1, 2}, {2, 1}} {
		eachOf(t, fallibleForkers(), fixed(2, 1), func(r *rig) {
			f := r.keep(r.Submit(background, sumOfBoth(r.task(1), r.task(2))))
			r.running(1, 2)
			for _, id := range order {
				r.unsettled(f)
				r.conclude(id, func() (int, error) { return 0, nodeError(id) })
			}
			r.outcome(f, 0, nodeError(1))
		})
	}
}

func TestWhoeverRecoversFromBothFindsTheOtherStopped(t *testing.T) {
	eachOf(t, forkers(), fixed(2, 1), func(r *rig) {
		f := r.root(func(s Scope) (int, error) {
			func() {
				defer func() { _ = recover() }()
				_, _, _ = s.Both(r.task(1), r.task(2))
			}()
			return r.hold(s, 3)
		})
		r.running(1, 2)
		r.explode(1)
		r.running(2)
		r.fail(2)
		r.finish(3)
		r.outcome(f, 30, nil)
	})
}

// The caller of the inner Both may hold a lock that the task 3 needs.
func TestBothHelpsOnlyWithWhatDescendsFromItsTasks(t *testing.T) {
	eachOf(t, forkers(), fixed(3, 1), func(r *rig) {
		r.root(func(s Scope) (int, error) {
			s.Fork(r.forking(10, r.held(3)))
			return sumOfBoth(r.held(1), r.forking(20, r.held(4))).Split(s)
		})
		r.running(1, 10, 20)
		r.finish(1, 10)
		r.running(3, 11, 20)
		r.sameWorker(1, 3, false)
		r.finish(3, 20)
		r.running(4, 11, 21)
		r.sameWorker(1, 4, true)
	})
}

// The pairs are nested, so that most are plain calls.
func TestBothJoinsTheForksThatItsTasksLeave(t *testing.T) {
	eachOf(t, forkers(), fixed(1, 1), func(r *rig) {
		ran := 0
		leaf := split(func(s Scope) (int, error) {
			s.Fork(split(func(Scope) (int, error) {
				ran++
				return 0, nil
			}))
			return 1, nil
		})
		var tree func(depth int) Task
		tree = func(depth int) Task {
			if depth == 0 {
				return leaf
			}
			return split(func(s Scope) (int, error) {
				before := ran
				sum, err := sumOfBoth(tree(depth-1), tree(depth-1)).Split(s)
				if ran-before != sum {
					r.t.Errorf("Both returned when %d of %d forks had run", ran-before, sum)
				}
				return sum, err
			})
		}
		r.outcome(r.keep(r.Submit(background, tree(8))), 256, nil)
	})
}

func TestBothReturnsTheErrorOfAForkThatItsTaskLeaves(t *testing.T) {
	leaves := split(func(s Scope) (int, error) {
		s.Fork(Task{Body: func(context.Context) (int, error) { return 0, errPlanned }})
		return 0, nil
	})
	for _, pair := range []Task{sumOfBoth(leaves, instant(1)), sumOfBoth(instant(1), leaves)} {
		each(t, forkJoin, fixed(1, 1), func(r *rig) {
			var got error
			tree := split(func(s Scope) (int, error) {
				_, got = pair.Split(s)
				return 0, nil
			})
			for range 20 {
				tree = sumOfBoth(tree, instant(0))
			}
			r.outcome(r.keep(r.Submit(background, tree)), 0, nil)
			wantError(r.t, got, errPlanned)
		})
	}
}

func TestBothSpreadsAnUnevenTreeOverAllTheWorkers(t *testing.T) {
	const workers, leaves = 8, 800
	for name, firstShare := range map[string]func(n int) int{
		"even":         func(n int) int { return n / 2 },
		"heavy first":  func(n int) int { return n - max(n/3, 1) },
		"heavy second": func(n int) int { return max(n/10, 1) },
		"a list":       func(int) int { return 1 },
	} {
		var tree func(n int) Task
		tree = func(n int) Task {
			if n == 1 {
				return Task{Body: func(context.Context) (int, error) { time.Sleep(time.Second); return 1, nil }}
			}
			return split(func(s Scope) (int, error) { return sumOfBoth(tree(firstShare(n)), tree(n-firstShare(n))).Split(s) })
		}
		t.Run(name, func(t *testing.T) {
			eachOf(t, forkers(), fixed(workers, 1), func(r *rig) {
				began := time.Now()
				sum, err := r.Call(background, tree(leaves))
				check(r.t, sum == leaves && err == nil, "got %d, %v", sum, err)
				took, ideal := time.Since(began), leaves/workers*time.Second
				check(r.t, took < 2*ideal, "it took %v, where a perfect spread takes %v", took, ideal)
				equal(r.t, "workers", r.stats().Workers, workers)
			})
		})
	}
}

// The first worker is at the bottom of this tree before any other has woken.
func TestBothGivesEveryFreeWorkerATaskOnItsWayDown(t *testing.T) {
	const workers = 12
	eachOf(t, forkers(), fixed(workers, 1), func(r *rig) {
		tree := r.task(0)
		for id := 1; id < 3*workers; id++ {
			tree = sumOfBoth(tree, r.task(id))
		}
		r.keep(r.Submit(background, tree))
		equal(r.t, "running tasks", len(r.runningNow()), workers)
	})
}
