//go:build withpools

package contract

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/poolgen/poolgen/runtime/pools"
)

// These tests concern a panic that is under way when something else ends its task.

// panicsBelow panics with nodeError(id), in a fork of its own.
func panicsBelow(id int) Task {
	leaf := Task{Body: func(context.Context) (int, error) { panic(nodeError(id)) }}
	return split(func(s Scope) (int, error) { return s.Fork(leaf)() })
}

func TestThePanicOfEveryDeferredJoinIsReported(t *testing.T) {
	withAndWithoutAThief(t, func(r *rig) {
		f := r.root(func(s Scope) (int, error) {
			for id := 1; id <= 3; id++ {
				join := s.Fork(panicsBelow(id))
				defer func() { _, _ = join() }()
			}
			return r.hold(s, 0)
		})
		r.running(0)
		r.finish(0)
		r.outcome(f, 0, nodeError(1))
		r.reported(nodeError(2), nodeError(3), nodeError(1))
	})
}

func TestATasksOwnPanicIsReportedThoughADeferredJoinReplacesIt(t *testing.T) {
	withAndWithoutAThief(t, func(r *rig) {
		f := r.root(func(s Scope) (int, error) {
			join := s.Fork(panicsBelow(1))
			defer func() { _, _ = join() }()
			return r.hold(s, 0)
		})
		r.running(0)
		r.explode(0)
		r.outcome(f, 0, nodeError(1))
		events := r.calls("log", "error")
		equal(r.t, "reports", len(events), 2)
		own, ok := errors.AsType[*pools.PanicError](events[0].Err)
		check(r.t, ok && strings.Contains(string(own.Stack), "plannedPanic"), "the first report is %v", events[0].Err)
	})
}

func TestThePanicOfAJoinThatGoexitRunsIsReported(t *testing.T) {
	withAndWithoutAThief(t, func(r *rig) {
		f := r.root(func(s Scope) (int, error) {
			join := s.Fork(panicsBelow(1))
			defer func() { _, _ = join() }()
			runtime.Goexit()
			return 0, nil
		})
		r.outcome(f, 0, pools.ErrGoexit)
		r.reported(nodeError(1))
	})
}

func TestAPanicThatATaskHasRecoveredIsNotReportedWithItsNext(t *testing.T) {
	withAndWithoutAThief(t, func(r *rig) {
		f := r.root(func(s Scope) (int, error) {
			defer func() {
				_ = recover()
				panic(nodeError(2))
			}()
			return s.Fork(panicsBelow(1))()
		})
		r.outcome(f, 0, nodeError(2))
		r.reported(nodeError(2))
	})
}

func TestAPanicIsReportedThoughTheForkThatItsWorkerThenHelpsCallsGoexit(t *testing.T) {
	eachOf(t, forkers(), fixed(2, 1), func(r *rig) {
		f := r.root(func(s Scope) (int, error) {
			s.Fork(r.forking(1, r.task(3)))
			return r.hold(s, 0)
		})
		r.running(0, 1)
		r.finish(1)
		r.explode(0)
		r.running(2, 3)
		r.goexit(3)
		r.finish(2)
		r.outcome(f, 0, pools.ErrGoexit)
		r.reported(errPlanned)
	})
}

// losingTwoPanics is a root that recovers the panic of its fork, and returns ending. That fork leaves
// three forks that panic, so no Join sees the panics of the newer two.
func losingTwoPanics(ending error) Task {
	return split(func(s Scope) (_ int, err error) {
		defer func() {
			_ = recover()
			err = ending
		}()
		return s.Fork(split(func(s Scope) (int, error) {
			for id := 1; id <= 3; id++ {
				s.Fork(panicsBelow(id))
			}
			return 0, nil
		}))()
	})
}

func TestCloseCountsOnceARootThatSucceedsThoughItsForksPanicsWereOnlyLogged(t *testing.T) {
	withAndWithoutAThief(t, func(r *rig) {
		r.outcome(r.keep(r.Submit(background, losingTwoPanics(nil))), 0, nil)
		r.reported(nodeError(3), nodeError(2))
		r.outcome(r.keep(r.Submit(background, fib(5))), 5, nil)
		r.closesWith(r.unlessHooked(losses{Failed: 1, First: nodeError(3)}))
	})
}

func TestCloseCountsOnceARootThatFailsBesideItsForksPanics(t *testing.T) {
	eachOf(t, fallibleForkers(), fixed(1, 1), func(r *rig) {
		must(r.t, r.Execute(background, losingTwoPanics(errPlanned)))
		r.outcome(r.keep(r.Submit(background, fib(5))), 5, nil)
		r.closesWith(r.unlessHooked(losses{Failed: 1, First: errPlanned}))
	})
}

// Deep in a tree of Both, the tasks are plain calls, which have nothing that recovers their panics.
func TestThePanicOfABothThatGoexitRunsIsReported(t *testing.T) {
	eachOf(t, forkers(), fixed(1, 1), func(r *rig) {
		panicking := Task{Body: func(context.Context) (int, error) { return plannedPanic() }}
		tree := split(func(s Scope) (int, error) {
			defer func() { _, _, _ = s.Both(panicking, instant(0)) }()
			runtime.Goexit()
			return 0, nil
		})
		for range 20 {
			tree = sumOfBoth(tree, instant(0))
		}
		r.outcome(r.keep(r.Submit(background, tree)), 0, pools.ErrGoexit)
		r.reported(errPlanned)
	})
}

// The methods of these types have names that end like those of a generated pool.
type (
	lookalikePool  struct{}
	lookalikeScope struct{}
)

func (*lookalikePool) compute() { panic(errPlanned) }
func (*lookalikeScope) split()  { panic(errPlanned) }

func TestAUsersMethodIsNotTakenForThePools(t *testing.T) {
	eachOf(t, forkers(), fixed(1, 1), func(r *rig) {
		f := r.root(func(Scope) (int, error) {
			defer new(lookalikePool).compute()
			runtime.Goexit()
			return 0, nil
		})
		r.outcome(f, 0, pools.ErrGoexit)
		r.reported(errPlanned)
	})
	eachOf(t, forkers(), fixed(1, 1), func(r *rig) {
		f := r.root(func(Scope) (int, error) {
			defer func() {
				_ = recover()
				new(lookalikeScope).split()
			}()
			panic(nodeError(1))
		})
		r.outcome(f, 0, errPlanned)
		r.reported(errPlanned)
	})
}

// recovering joins a fork that panics with nodeError(id), recovers that, and succeeds.
func recovering(id int) Task {
	return split(func(s Scope) (int, error) {
		defer func() { _ = recover() }()
		return s.Fork(panicsBelow(id))()
	})
}

func TestARecoveredPanicIsNotReportedInPlaceOfAReplacedOne(t *testing.T) {
	leavesOne := split(func(s Scope) (int, error) {
		s.Fork(recovering(8))
		s.Fork(panicsBelow(2))
		return 0, nil
	})
	for _, replaced := range []Task{panicsBelow(2), leavesOne} {
		withAndWithoutAThief(t, func(r *rig) {
			f := r.root(func(s Scope) (int, error) {
				for _, task := range []Task{panicsBelow(1), recovering(9), replaced} {
					join := s.Fork(task)
					defer func() { _, _ = join() }()
				}
				return r.hold(s, 0)
			})
			r.running(0)
			r.finish(0)
			r.outcome(f, 0, nodeError(1))
			r.reported(nodeError(2), nodeError(1))
		})
	}
}

func TestAHundredDeferredJoinsLoseNoPanicsValue(t *testing.T) {
	var want []error
	for id := 2; id <= 100; id++ {
		want = append(want, nodeError(id))
	}
	want = append(want, nodeError(1))
	eachOf(t, oneForker(), fixed(1, 1), func(r *rig) {
		f := r.root(func(s Scope) (int, error) {
			for id := 1; id <= 100; id++ {
				join := s.Fork(panicsBelow(id))
				defer func() { _, _ = join() }()
			}
			return 0, nil
		})
		r.outcome(f, 0, nodeError(1))
		r.reported(want...)
	})
}
