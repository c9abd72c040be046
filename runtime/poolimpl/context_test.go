package poolimpl_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestStopCancelsWithErrShutdown(t *testing.T) {
	forEachKind(t, func(t *testing.T, kind contextKind) {
		heardAndUnheard(t, func(t *testing.T, maybeListen func(context.Context)) {
			root := newRoot()
			request, _ := newRequest(t)
			ctx := kind.derive(t, request, root)
			maybeListen(ctx)
			wantRequestValue(t, ctx)

			root.Stop()
			wantEnded(t, ctx, context.Canceled, pools.ErrShutdown)
			wantRequestValue(t, ctx)
			wantEnded(t, kind.derive(t, request, root), context.Canceled, pools.ErrShutdown)
			wantLive(t, request)
		})
	})
}

func TestOnlyAGovernedContextEndsWithItsSubmitter(t *testing.T) {
	forEachKind(t, func(t *testing.T, kind contextKind) {
		heardAndUnheard(t, func(t *testing.T, maybeListen func(context.Context)) {
			root := newRoot()
			request, hangUp := newRequest(t)
			ctx := kind.derive(t, request, root)
			maybeListen(ctx)

			hangUp(errHungUp)
			if kind.inheritsEnd {
				wantEnded(t, ctx, context.Canceled, errHungUp)
				root.Stop()
				wantEnded(t, ctx, context.Canceled, errHungUp)
			} else {
				wantLive(t, ctx)
				root.Stop()
				wantEnded(t, ctx, context.Canceled, pools.ErrShutdown)
			}
		})
	})
}

func TestOnlyAGovernedContextHasItsSubmittersDeadline(t *testing.T) {
	heardAndUnheard(t, func(t *testing.T, maybeListen func(context.Context)) {
		synctest.Test(t, func(t *testing.T) {
			root, deadline := newRoot(), time.Now().Add(time.Second)
			request, cancel := context.WithDeadline(t.Context(), deadline)
			defer cancel()
			inheritsEnd := govern(request, root)
			maybeListen(inheritsEnd)
			if got, ok := inheritsEnd.Deadline(); !ok || !got.Equal(deadline) {
				t.Errorf("Deadline() = %v, %t; want %v", got, ok, deadline)
			}

			<-request.Done()
			synctest.Wait()
			wantEnded(t, inheritsEnd, context.DeadlineExceeded, context.DeadlineExceeded)
			for _, ctx := range []context.Context{root.Bind(request), detach(request, root)} {
				if got, ok := ctx.Deadline(); ok {
					t.Errorf("%T has the deadline %v", ctx, got)
				}
				wantLive(t, ctx)
			}
		})
	})
}

func TestEndIsFinalAndCancelsOneTask(t *testing.T) {
	heardAndUnheard(t, func(t *testing.T, maybeListen func(context.Context)) {
		root := newRoot()
		request, hangUp := newRequest(t)
		tasks, sibling := []*poolimpl.Context{govern(request, root), detach(request, root)}, govern(request, root)
		for _, ctx := range tasks {
			maybeListen(ctx)
			ctx.End()
		}
		wantLive(t, sibling)

		hangUp(errHungUp)
		root.Stop()
		for _, ctx := range tasks {
			ctx.End()
			wantEnded(t, ctx, context.Canceled, context.Canceled)
			wantRequestValue(t, ctx)
		}
	})
}

func TestEndKeepsAnEarlierCause(t *testing.T) {
	heardAndUnheard(t, func(t *testing.T, maybeListen func(context.Context)) {
		root := newRoot()
		request, hangUp := newRequest(t)
		abandoned, stopped := govern(request, root), govern(t.Context(), root)
		maybeListen(abandoned)
		maybeListen(stopped)

		hangUp(errHungUp)
		abandoned.End()
		root.Stop()
		stopped.End()
		wantEnded(t, abandoned, context.Canceled, errHungUp)
		wantEnded(t, stopped, context.Canceled, pools.ErrShutdown)
	})
}

func TestHooksOutliveTheTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		request, _ := newRequest(t)
		run, start := govern(request, newRoot()), time.Now()
		limited, cancel := poolimpl.WithTimeout(run, time.Minute)
		defer cancel()

		<-limited.Done()
		run.End()
		if waited := time.Since(start); waited != time.Minute {
			t.Errorf("a timeout of a minute ended after %v", waited)
		}
		wantEnded(t, limited, context.DeadlineExceeded, context.DeadlineExceeded)
		wantLive(t, poolimpl.HookContext(limited))
		wantRequestValue(t, poolimpl.HookContext(limited))
	})
}

// mapContext panics if it is compared with another of its type.
type mapContext struct {
	context.Context
	values map[requestKey]string
}

func (c mapContext) Value(key any) any {
	if key, ok := key.(requestKey); ok {
		return c.values[key]
	}
	return c.Context.Value(key)
}

func TestSubmittersContextNeedNotBeComparable(t *testing.T) {
	forEachKind(t, func(t *testing.T, kind contextKind) {
		ctx := kind.derive(t, mapContext{t.Context(), map[requestKey]string{{}: "request"}}, newRoot())
		wantLive(t, ctx)
		wantRequestValue(t, ctx)
	})
}
