package poolimpl_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/poolgen/poolgen/runtime/pools"
)

const raceRounds = 2000

// race runs steps at once. The round rotates the order in which they start.
func race(round int, steps ...func()) {
	var wg sync.WaitGroup
	for i := range steps {
		wg.Go(steps[(i+round)%len(steps)])
	}
	wg.Wait()
}

func TestStopMissesNoNewListener(t *testing.T) {
	forEachKind(t, func(t *testing.T, kind contextKind) {
		for round := 0; round < raceRounds && !t.Failed(); round++ {
			root := newRoot()
			ctx := kind.derive(t, t.Context(), root)
			stop := func() {
				root.Stop()
				wantEnded(t, ctx, context.Canceled, pools.ErrShutdown)
			}
			race(round, stop, stop, func() { ctx.Done() })
		}
	})
}

func TestEndMissesNoNewListener(t *testing.T) {
	root := newRoot()
	for round := 0; round < raceRounds && !t.Failed(); round++ {
		ctx := govern(t.Context(), root)
		var first, second <-chan struct{}
		race(round, ctx.End, func() { first = ctx.Done() }, func() { second = ctx.Done() })

		wantEnded(t, ctx, context.Canceled, context.Canceled)
		if first != second || first != ctx.Done() {
			t.Error("Done returned different channels")
		}
	}
}

func TestRacingEndsAgreeOnOneCause(t *testing.T) {
	heardAndUnheard(t, func(t *testing.T, maybeListen func(context.Context)) {
		possible := []error{context.Canceled, pools.ErrShutdown, errHungUp}
		for round := 0; round < raceRounds && !t.Failed(); round++ {
			root := newRoot()
			request, hangUp := newRequest(t)
			ctx := govern(request, root)
			maybeListen(ctx)

			var seen [3]error
			race(round,
				func() { ctx.End(); seen[0] = context.Cause(ctx) },
				func() { root.Stop(); seen[1] = context.Cause(ctx) },
				func() { hangUp(errHungUp); seen[2] = context.Cause(ctx) },
			)
			for _, cause := range seen {
				if !slices.Contains(possible, cause) || !errors.Is(cause, context.Cause(ctx)) {
					t.Fatalf("the causes seen were %v, and in the end %v", seen, context.Cause(ctx))
				}
			}
		}
	})
}
