//go:build withpools

package contract

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

var passesContexts = and(waitsForRoom, contextual)

func TestADescendantDoesNotWaitForRoom(t *testing.T) {
	eachKind(t, passesContexts, fixed(1, 1), func(r *rig) {
		r.fill()
		own := r.ctx(1)
		timed, cancel := context.WithTimeout(own, time.Hour)
		defer cancel()
		for i, ctx := range []context.Context{own, timed, context.WithValue(own, tagKey{}, "x"), context.WithoutCancel(own)} {
			r.begin(func() error { return r.Execute(ctx, r.task(3+i)) }).returns(nil)
		}
		r.wantBeyondLimit(4)
	})
}

func TestAContextStaysThatOfADescendantAfterItsHandlerHasReturned(t *testing.T) {
	eachKind(t, passesContexts, fixed(1, 1), func(r *rig) {
		r.execute(9)
		ctx := context.WithoutCancel(r.ctx(9))
		r.finish(9)
		r.fill()
		r.begin(func() error { return r.Execute(ctx, r.task(3)) }).returns(nil)
	})
}

func TestAGoroutineThatATaskStartsWithoutItsContextIsAnOutsider(t *testing.T) {
	eachKind(t, waitsForRoom, fixed(1, 1), func(r *rig) {
		r.fill()
		answer := make(chan error, 1)
		r.inside(1, func() error {
			go func() { answer <- r.Execute(tagged("unrelated"), r.task(3)) }()
			return nil
		}).returns(nil)
		equal(r.t, "Blocked", r.stats().Blocked, 1)
		r.finish(1)
		must(r.t, <-answer)
	})
}

func TestADescendantThatWaitsHasNoPlaceToLend(t *testing.T) {
	eachWayToWait(t, passesContexts, fixed(1, 1), func(r *rig, wait submitAndWait) {
		r.fill()
		ctx := context.WithoutCancel(r.ctx(1))
		descendant := r.begin(func() error { return wait(ctx, r.task(3)) }).blocks()
		r.wantBeyondLimit(1)
		r.running(1)
		r.finish(r.filledWith(3)...)
		descendant.returns(nil)
	})
}

func TestDescentPassesThroughOtherPools(t *testing.T) {
	eachKind(t, passesContexts, fixed(1, 1), func(r *rig) {
		second := r.sibling(fixed(1, 1))
		defer second.end()
		third := r.sibling(fixed(1, 1))
		defer third.end()
		r.fill()
		must(r.t, second.Execute(r.ctx(1), second.task(1)))
		third.submit(second.ctx(1), 1)

		ctx := third.ctx(1)
		third.inside(1, func() error { return r.Execute(ctx, r.task(3)) }).returns(nil)
		r.wantBeyondLimit(1)
	})
}

func TestTwoPoolsOfOneTypeInAPipelineKeepTheirBackPressure(t *testing.T) {
	eachKind(t, waitsForRoom, fixed(1, 1), func(upstream *rig) {
		downstream := upstream.sibling(fixed(1, 1))
		defer downstream.end()
		downstream.fill()
		upstream.execute(1)

		ctx := upstream.ctx(1)
		passOn := upstream.inside(1, func() error { return downstream.Execute(ctx, downstream.task(3)) }).blocks()
		time.Sleep(time.Minute)
		passOn.blocks()
		downstream.wantBeyondLimit(0)
		downstream.finish(1)
		passOn.returns(nil)
	})
}

func TestATaskThatWaitsForAnotherPoolLendsNoPlaceInEither(t *testing.T) {
	eachWayToWait(t, and(waitsForRoom, queues), fixed(1, 9), func(r *rig, wait submitAndWait) {
		other := r.sibling(fixed(1, 9))
		defer other.end()
		other.execute(1, 2)
		r.execute(1)

		ctx := other.ctx(1)
		call := other.inside(1, func() error { return wait(ctx, r.task(2)) }).blocks()
		r.running(1)
		other.running(1)
		r.finish(1, 2)
		call.returns(nil)
	})
}

func TestACircleOfPoolsThatIsFedAtOneDoesNotLockUp(t *testing.T) {
	const tokens, hops = 12, 9
	eachKind(t, passesContexts, fixed(1, 1), func(r *rig) {
		second := r.sibling(fixed(1, 1))
		defer second.end()
		third := r.sibling(fixed(1, 1))
		defer third.end()
		circle := []*rig{r, second, third}

		var arrived atomic.Int32
		var pass func(ctx context.Context, token, hop int) error
		pass = func(ctx context.Context, token, hop int) error {
			if hop == hops {
				arrived.Add(1)
				return nil
			}
			place := hop % len(circle)
			return circle[place].Execute(ctx, taskThat(token*hops+hop, func(ctx context.Context) error {
				time.Sleep(time.Duration(1+place) * ms) // Each pool is slower than the one before, so all fill up.
				return pass(ctx, token, hop+1)
			}))
		}
		for token := range tokens {
			must(r.t, pass(within(r.t, time.Minute), token, 0))
		}
		time.Sleep(time.Minute)
		equal(r.t, "tokens that have gone all the way", arrived.Load(), tokens)
	})
}

// A chain is rebuilt about once in 61 tasks. So one of 1,500 is as good as impossible.
func TestAContextThatGoesRoundACircleOfPoolsKeepsItsDescentAndNoLongChain(t *testing.T) {
	const hops, mostKept = 3000, 1500
	eachKind(t, and(passesContexts, not(outerHooks)), fixed(1, 1), func(origin *rig) {
		even := origin.sibling(fixed(1, 1))
		defer even.end()
		odd := origin.sibling(fixed(1, 1))
		defer odd.end()
		circle := []*rig{even, odd}

		var values rescheduler
		last := make(chan context.Context, 1)
		var pass func(context.Context) error
		pass = func(ctx context.Context) error {
			values.runs++
			if values.runs == hops {
				last <- context.WithoutCancel(ctx)
				return nil
			}
			next := circle[values.runs%len(circle)]
			return next.Execute(values.withValue(ctx, handlerKey{}), taskThat(values.runs, pass))
		}
		origin.fill()
		must(origin.t, pass(origin.ctx(1)))

		ctx := <-last
		kept := values.kept()
		check(origin.t, kept <= mostKept, "%d values are kept after %d hops", kept, hops)
		origin.begin(func() error { return origin.Execute(ctx, origin.task(3)) }).returns(nil)
	})
}

var runsInCaller = policy(variant.CallerRuns)

// invokeInside has the running task id wait for another, with its own ctx. A bulk call waits for room
// under every policy.
func (r *rig) invokeInside(id, other int) *pending {
	r.t.Helper()
	ctx := r.ctx(id)
	return r.inside(id, func() error { return errorOf(r.InvokeAll(ctx, r.tasks(other))) })
}

func TestATaskThatAnOutsiderRunsIsAnOutsider(t *testing.T) {
	eachKind(t, runsInCaller, fixed(1, 1), func(r *rig) {
		r.fill()
		r.beginExecute(3).blocks()
		call := r.invokeInside(3, 4).blocks()
		equal(r.t, "Blocked", r.stats().Blocked, 1)
		r.wantBeyondLimit(0)
		r.finish(r.filledWith(4)...)
		call.returns(nil)
	})
}

func TestATaskThatADescendantRunsIsADescendant(t *testing.T) {
	eachKind(t, runsInCaller, fixed(1, 1), func(r *rig) {
		r.fill()
		ctx := r.ctx(1)
		r.begin(func() error { return r.Execute(ctx, r.task(3)) }).blocks()
		call := r.invokeInside(3, 4).blocks()
		r.wantBeyondLimit(1)
		r.running(1, 3)
		r.finish(r.filledWith(4)...)
		call.returns(nil)
	})
}

func TestATaskThatAWorkerRunsAsItsCallerIsInside(t *testing.T) {
	eachKind(t, runsInCaller, fixed(1, 1), func(r *rig) {
		r.fill()
		caller := r.executeInside(1, 3).blocks()
		r.inside(3, func() error { return r.WaitIdle(background) }).returns(pools.ErrDeadlock)
		call := r.invokeInside(3, 4).blocks()
		r.running(1, 3, 4)
		r.finish(4)
		call.returns(nil)
		r.finish(3)
		caller.returns(nil)
	})
}

func TestATaskThatAnotherPoolsWorkerRunsAsItsCallerIsInsideThatPool(t *testing.T) {
	eachKind(t, runsInCaller, fixed(1, 1), func(r *rig) {
		full := r.sibling(fixed(1, 1))
		defer full.end()
		full.fill()
		r.execute(1)
		r.inside(1, func() error { return full.Execute(background, full.task(3)) }).blocks()
		full.inside(3, func() error { return r.WaitIdle(background) }).returns(pools.ErrDeadlock)
	})
}
