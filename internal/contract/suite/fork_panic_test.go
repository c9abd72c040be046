//go:build generated

package suite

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
		equal(r, "reports", len(events), 2)
		own, ok := errors.AsType[*pools.PanicError](events[0].Err)
		r.check(ok && strings.Contains(string(own.Stack), "plannedPanic"), "the first report is %v", events[0].Err)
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
