//go:build withpools

package contract

import (
	"context"
	"testing"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

// After 64 outsiders in a row, a call may wait without finding out who made it, for as long as tasks
// keep finishing. These tests check that it finds out in the end.

// noticeStall is ample time for a pool to notice that no task finishes.
const noticeStall = 5 * ms

// serveOutsiders makes calls from outside, each of which waits for a task that takes so long.
func (r *rig) serveOutsiders(calls int, takes time.Duration) error {
	for _, task := range sleepers(calls, takes) {
		task.Key += 100 // The tests' own tasks have lower keys.
		if _, err := r.Call(background, task); err != nil {
			return err
		}
	}
	return nil
}

// serveARunOfOutsiders is over before the pool first looks whether tasks still finish.
func (r *rig) serveARunOfOutsiders() {
	r.t.Helper()
	must(r.t, r.serveOutsiders(70, time.Nanosecond))
}

func TestACallFromInsideGetsItsRoomAfterARunOfOutsiders(t *testing.T) {
	eachKind(t, waitsForRoom, fixed(1, 1), func(r *rig) {
		r.serveARunOfOutsiders()
		r.fill()
		call := r.executeInside(1, 3)
		time.Sleep(noticeStall)
		call.returns(nil)
		r.executeInside(1, 4).returns(nil) // The pool no longer expects outsiders.
		r.wantBeyondLimit(2)
	})
}

func TestAWaitFromInsideLendsItsPlaceAfterARunOfOutsiders(t *testing.T) {
	eachWayToWait(t, waitsForRoom, fixed(1, 1), func(r *rig, wait submitAndWait) {
		r.serveARunOfOutsiders()
		r.execute(1)
		call := r.inside(1, func() error { return wait(background, r.task(2)) })
		time.Sleep(noticeStall)
		r.running(1, 2)
		call.blocks()
		r.finish(2)
		call.returns(nil)
	})
}

func TestADescendantDoesNotWaitAtAllAfterARunOfOutsiders(t *testing.T) {
	eachKind(t, passesContexts, fixed(1, 1), func(r *rig) {
		r.serveARunOfOutsiders()
		r.fill()
		ctx := r.ctx(1)
		r.begin(func() error { return r.Execute(ctx, r.task(3)) }).returns(nil)
	})
}

func TestACallFromInsideIsFoundBehindACrowdOfOutsidersWhoKeepTheirOrder(t *testing.T) {
	const crowd = 100
	eachKind(t, and(waitsForRoom, not(allHooks)), fixed(1, 1), func(r *rig) {
		r.serveARunOfOutsiders()
		r.fill()
		want := r.filledWith(3)
		for id := 4; id < 4+crowd; id++ {
			r.beginExecute(id).blocks()
			want = append(want, id)
		}
		call := r.executeInside(1, 3)
		time.Sleep(noticeStall)
		call.returns(nil)
		equal(r.t, "Blocked", r.stats().Blocked, crowd)
		r.finish(want...)
		equalSlices(r.t, "order", r.order(), want)
	})
}

func TestADeadlockIsFoundWhileOutsidersKeepThePoolMoving(t *testing.T) {
	eachKind(t, waitsForRoom, fixed(2, 1), func(r *rig) {
		r.serveARunOfOutsiders()
		f := r.submit(background, 1)
		ctx := within(r.t, time.Hour)
		get := r.inside(1, func() error { return errorOf(f.Get(ctx)) })
		outsiders := r.begin(func() error { return r.serveOutsiders(200, 700*time.Microsecond) })
		time.Sleep(120 * ms)
		found := isClosedAtRest(get.done)
		outsiders.blocks()
		time.Sleep(sec)
		outsiders.returns(nil)
		check(r.t, found, "Get was still waiting after 120 ms")
		get.returns(pools.ErrDeadlock)
	})
}

func TestCloseKeepsTheTaskOfACallFromInsideThatWaitsAmongOutsiders(t *testing.T) {
	eachKind(t, waitsForRoom, fixed(1, 1), func(r *rig) {
		r.serveARunOfOutsiders()
		r.fill()
		outsider := r.beginExecute(9).blocks()
		call := r.executeInside(1, 3)
		closing := r.begin(r.Close).blocks()
		outsider.returns(pools.ErrShutdown)
		call.returns(nil)
		r.finish(r.filledWith(3)...)
		closing.returns(nil)
		equalSlices(r.t, "tasks that ran", r.order(), r.filledWith(3))
	})
}

func TestAnOutsidersContextStillEndsItsWaitAfterARunOfOutsiders(t *testing.T) {
	eachWayToWait(t, waitsForRoom, fixed(1, 1), func(r *rig, wait submitAndWait) {
		r.serveARunOfOutsiders()
		r.execute(1)
		ctx := within(r.t, time.Microsecond)
		call := r.begin(func() error { return wait(ctx, r.task(2)) }).blocks()
		time.Sleep(time.Microsecond)
		call.returns(context.DeadlineExceeded)
	})
}

func TestAPoolStopsWatchingOnceTheOutsidersHaveGone(t *testing.T) {
	eachKind(t, and(waitsForRoom, not(outerHooks)), fixed(1, 1), func(r *rig) {
		r.serveARunOfOutsiders()
		time.Sleep(noticeStall)
		fired := timersFiredIn(sec)
		check(r.t, fired < 10, "%d timers fired in an idle pool", fired)
	})
}
