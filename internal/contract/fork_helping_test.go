//go:build withpools

package contract

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"
)

// These tests concern which forks a joiner runs while it waits, and who gets its place otherwise.

// held is the task id, for a test that asks which worker runs it.
func (r *rig) held(id int) Task {
	return split(func(s Scope) (int, error) { return r.hold(s, id) })
}

// sameWorker checks whether two tasks that began in hold had the same worker.
func (r *rig) sameWorker(a, b int, want bool) {
	r.t.Helper()
	got := r.ctx(a).Value(workerKey{}) == r.ctx(b).Value(workerKey{})
	equal(r.t, fmt.Sprintf("whether the worker of task %d ran task %d", a, b), got, want)
}

// forking holds as the task id, forks child, and holds as the task after that.
func (r *rig) forking(id int, child Task) Task {
	return split(func(s Scope) (int, error) {
		_, _ = r.hold(s, id)
		s.Fork(child)
		return r.hold(s, id+1)
	})
}

// joiningLater forks child, holds as the task id, and joins.
func (r *rig) joiningLater(id int, child Task) Task {
	return split(func(s Scope) (int, error) {
		join := s.Fork(child)
		_, _ = r.hold(s, id)
		return join()
	})
}

func TestAJoinerLeavesItsSiblingsToASpare(t *testing.T) {
	for name, order := range map[string][]int{"forked before it parks": {10, 1}, "forked afterwards": {1, 10}} {
		t.Run(name, func(t *testing.T) {
			eachOf(t, forkers(), fixed(3, 1), func(r *rig) {
				r.root(func(s Scope) (int, error) {
					s.Fork(r.joiningLater(1, r.task(2)))
					return r.forking(10, r.held(3)).Split(s)
				})
				r.running(1, 2, 10)
				r.finish(order...)
				r.running(2, 3, 11)
				r.sameWorker(1, 3, false)
			})
		})
	}
}

func TestAJoinerLeavesTheForksOfItsOtherChildrenToASpare(t *testing.T) {
	eachOf(t, forkers(), fixed(3, 1), func(r *rig) {
		r.root(func(s Scope) (int, error) {
			s.Fork(r.forking(10, r.held(2)))
			return r.joiningLater(0, r.task(1)).Split(s)
		})
		r.running(0, 1, 10)
		r.finish(0, 10)
		r.running(1, 2, 11)
		r.sameWorker(0, 2, false)
	})
}

func TestATaskMayHoldALockAcrossAJoinThatItsOtherChildWants(t *testing.T) {
	eachOf(t, forkers(), fixed(2, 1), func(r *rig) {
		lock := make(chan struct{}, 1) // a bubble does not count a wait for a mutex as rest
		f := r.root(func(s Scope) (int, error) {
			slow := s.Fork(r.task(1))
			_, _ = r.hold(s, 0)
			lock <- struct{}{}
			locker := s.Fork(split(func(Scope) (int, error) {
				lock <- struct{}{}
				return 5, nil
			}))
			first, _ := slow()
			<-lock
			second, err := locker()
			return first + second, err
		})
		r.running(0, 1)
		r.finish(0, 1)
		r.outcome(f, 15, nil)
	})
}

func TestAJoinerHelpsWithDescendantsThatPassedThroughSeveralWorkers(t *testing.T) {
	eachOf(t, forkers(), fixed(3, 1), func(r *rig) {
		r.keep(r.Submit(background, r.joiningLater(0, r.joiningLater(1, r.forking(10, r.held(2))))))
		r.running(0, 1, 10)
		r.finish(0, 10)
		r.running(1, 2, 11)
		r.sameWorker(0, 2, true)
		equal(r.t, "largest", r.stats().LargestWorkers, 3)
	})
}

func TestAJoinerHelpsWithTheForksOfAnotherJoinersHelp(t *testing.T) {
	eachOf(t, forkers(), fixed(3, 1), func(r *rig) {
		r.keep(r.Submit(background, r.joiningLater(0, r.joiningLater(1, r.forking(2, r.forking(10, r.held(4)))))))
		r.running(0, 1, 2)
		r.finish(1, 2)
		r.running(0, 3, 10)
		r.sameWorker(1, 10, true)
		r.finish(0, 10)
		r.running(3, 4, 11)
		r.sameWorker(0, 4, true)
	})
}

func TestAJoinInsideBlockRunsNoStolenForkAndLendsNoSecondPlace(t *testing.T) {
	eachOf(t, forkers(), fixed(1, 1), func(r *rig) {
		f := r.root(func(s Scope) (result int, err error) {
			s.Block(func() { result, err = r.joiningLater(0, r.forking(10, r.task(2))).Split(s) })
			return result, err
		})
		r.running(0, 10)
		r.finish(0, 10)
		r.running(11)
		r.finish(11, 2)
		r.outcome(f, 110, nil)
	})
}

func TestAParkedJoinerKeepsItsPlaceWhileNoForkIsOnOffer(t *testing.T) {
	eachOf(t, forkers(), fixed(2, 1), func(r *rig) {
		r.parkedJoiner(func(s Scope) (int, error) { return r.hold(s, 1) })
		r.execute(2)
		r.running(1)
		equal(r.t, "largest", r.stats().LargestWorkers, 2)
	})
}

// sleeper is a task that takes d, and counts how many such run at a time.
type sleeper struct {
	mu        sync.Mutex
	now, most int
}

func (c *sleeper) task(d time.Duration) Task {
	add := func(n int) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.now += n
		c.most = max(c.most, c.now)
	}
	return Task{Body: func(context.Context) (int, error) {
		add(1)
		defer add(-1)
		time.Sleep(d)
		return 1, nil
	}}
}

// oldestFirst forks n tasks, and joins them in that order.
func oldestFirst(n int, task func(i int) Task) Task {
	return split(func(s Scope) (sum int, err error) {
		joins := make([]Join, n)
		for i := range joins {
			joins[i] = s.Fork(task(i))
		}
		for _, join := range joins {
			part, _ := join()
			sum += part
		}
		return sum, nil
	})
}

func TestJoinsInForkOrderKeepEveryPlaceBusyAndNoMore(t *testing.T) {
	const workers, forks = 4, 200
	eachOf(t, forkers(), fixed(workers, 1), func(r *rig) {
		var leaves sleeper
		length := func(i int) time.Duration { return time.Duration(1+i%5) * time.Second }
		began := time.Now()
		sum, err := r.Call(background, oldestFirst(forks, func(i int) Task { return leaves.task(length(i)) }))
		check(r.t, sum == forks && err == nil, "got %d, %v", sum, err)
		took, ideal := time.Since(began), forks*3*time.Second/workers
		check(r.t, took <= ideal+5*time.Second, "it took %v, where a perfect spread takes %v", took, ideal)
		equal(r.t, "most tasks at a time", leaves.most, workers)
		s := r.stats()
		check(r.t, s.Workers == workers && s.LargestWorkers <= workers+1, "got %+v", s)
	})
}

func TestAQueuedRootStartsBetweenTheForksOfALargeOne(t *testing.T) {
	const forks = 1000
	var leaves sleeper
	leaf := func(int) Task { return leaves.task(time.Second) }
	for name, large := range map[string]Task{
		"joined oldest first": oldestFirst(forks, leaf),
		"joined on return": split(func(s Scope) (int, error) {
			for i := range forks {
				s.Fork(leaf(i))
			}
			return 0, nil
		}),
	} {
		for _, workers := range []int{2, 4} {
			t.Run(fmt.Sprint(name, ", ", workers), func(t *testing.T) {
				eachOf(t, forkers(), fixed(workers, 1), func(r *rig) {
					f := r.keep(r.Submit(background, large))
					time.Sleep(2500 * time.Millisecond)
					began := time.Now()
					for range 3 {
						_, err := r.Call(background, leaf(0))
						must(r.t, err)
					}
					took := time.Since(began)
					check(r.t, took <= 9*time.Second, "three roots of a second each took %v", took)
					_, err := f.Get(background)
					must(r.t, err)
				})
			})
		}
	}
}

func TestALongChainOfStolenForksNeedsFewWorkers(t *testing.T) {
	const depth = 2000
	var chain func(n int) Task
	chain = func(n int) Task {
		return split(func(s Scope) (int, error) {
			if n == 0 {
				return 0, nil
			}
			time.Sleep(2 * time.Second) // the parent parks
			join := s.Fork(chain(n - 1))
			time.Sleep(time.Second) // the child is stolen
			below, err := join()
			return below + 1, err
		})
	}
	eachOf(t, oneForker(), fixed(3, 1), func(r *rig) {
		got, err := r.Call(background, chain(depth))
		check(r.t, got == depth && err == nil, "got %d, %v", got, err)
		s := r.stats()
		check(r.t, s.Steals == depth && s.LargestWorkers == 2, "got %+v", s)
	})
}
