//go:build withpools

package contract

import (
	"context"
	"testing"
	"time"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

type tagKey struct{}

func tagged(tag string) context.Context { return context.WithValue(background, tagKey{}, tag) }

func tag(ctx context.Context) string {
	tag, _ := ctx.Value(tagKey{}).(string)
	return tag
}

func TestAnEndedContextIsRefused(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		errs := submissions(ended(), r, r.task(1))
		for _, err := range errs {
			wantError(r.t, err, context.Canceled)
		}
		equal(r.t, "rejected", int(r.stats().Rejected), len(errs))
		r.running()
		r.dropped(nil)
	})
}

func TestAnExecutedTaskKeepsItsValuesAndOutlivesItsRequest(t *testing.T) {
	each(t, and(contextual, queues), fixed(1, 2), func(r *rig) {
		for id, name := range []string{"a", "b", "c"} {
			ctx, cancel := context.WithTimeout(tagged(name), time.Second)
			must(r.t, r.Execute(ctx, r.task(id)))
			cancel()
		}
		r.finish(0, 1)
		for id, name := range []string{"a", "b", "c"} {
			equal(r.t, "value", tag(r.ctx(id)), name)
		}
		must(r.t, r.ctx(2).Err())
	})
}

func TestShutdownNowCancelsEveryHandlersContext(t *testing.T) {
	each(t, contextual, fixed(2, 1), func(r *rig) {
		r.execute(1)
		r.submit(tagged("b"), 2)
		child, cancel := context.WithCancel(r.ctx(2))
		defer cancel()
		r.beginShutdown()
		must(r.t, r.ctx(1).Err())
		r.ShutdownNow()
		for _, ctx := range []context.Context{r.ctx(1), r.ctx(2), child} {
			check(r.t, isClosed(ctx.Done()), "Done is open")
			wantError(r.t, context.Cause(ctx), pools.ErrShutdown)
		}
	})
}

func TestQueuedTasksWhoseContextEndsNeverStart(t *testing.T) {
	each(t, queues, fixed(1, 3), func(r *rig) {
		ctx, cancel := context.WithTimeout(background, time.Second)
		defer cancel()
		r.execute(1)
		later := ctx
		if r.Flow { // which withdraws tasks as their contexts end, and those that share one in any order
			later, cancel = context.WithTimeout(background, time.Second+1)
			defer cancel()
		}
		futures := []Future{r.submit(ctx, 2), r.submit(later, 3)}
		r.execute(4)
		time.Sleep(2 * time.Second)
		r.finish(1)
		for _, f := range futures {
			r.outcome(f, 0, context.DeadlineExceeded)
		}
		equalSlices(r.t, "started", r.order(), []int{1, 4})
		r.dropped(context.DeadlineExceeded, 2, 3)
		equal(r.t, "dropped", r.stats().Dropped, 2)
	})
}

func TestAGovernedContextEndsWithItsSubmittersOrItsHandler(t *testing.T) {
	each(t, contextual, fixed(2, 1), func(r *rig) {
		ctx, cancel := context.WithCancelCause(background)
		f := r.submit(ctx, 1)
		r.submit(tagged("kept"), 2)
		r.running(1, 2)
		cancel(errPlanned)
		wantError(r.t, context.Cause(r.ctx(1)), errPlanned)
		r.unsettled(f)
		must(r.t, r.ctx(2).Err())
		r.finish(1, 2)
		r.outcome(f, 10, nil)
		wantError(r.t, r.ctx(2).Err(), context.Canceled)
		equal(r.t, "value in a kept ctx", tag(r.ctx(2)), "kept")
	})
}

func TestTheTimeoutCountsFromTheStartOfEachRun(t *testing.T) {
	each(t, and(allHooks, queues), fixed(1, 1), func(r *rig) {
		r.fill()
		time.Sleep(variant.Timeout - time.Second)
		must(r.t, r.ctx(1).Err())
		time.Sleep(time.Second)
		wantError(r.t, r.ctx(1).Err(), context.DeadlineExceeded)
		r.finish(1)
		must(r.t, r.calls("after")[0].Ctx.Err())
		deadline, _ := r.ctx(2).Deadline()
		equal(r.t, "time left", time.Until(deadline), variant.Timeout)
	})
}

func TestShutdownNowIsTheCauseForAHandlerThatAsksLate(t *testing.T) {
	each(t, contextual, fixed(2, 1), func(r *rig) {
		ctx, cancel := context.WithCancel(background)
		r.submit(ctx, 1)
		group := r.Group(background)
		for id := 2; id <= 4; id++ {
			r.begin(func() error { group.Go(r.task(id)); return nil })
		}
		r.ShutdownNow()
		cancel()
		wantError(r.t, context.Cause(r.ctx(1)), pools.ErrShutdown)
		wantError(r.t, context.Cause(r.ctx(2)), pools.ErrShutdown)
	})
}
