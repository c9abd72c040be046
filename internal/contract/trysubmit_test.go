//go:build withpools

package contract

import (
	"context"
	"testing"

	"github.com/poolgen/poolgen/runtime/pools"
)

func TestTrySubmitIsRefusedByAFullPoolWhateverThePolicy(t *testing.T) {
	each(t, all, fixed(1, 1), func(r *rig) {
		r.fill()
		_, err := r.TrySubmit(background, r.task(3))
		wantError(r.t, err, pools.ErrRejected)
		r.running(1)
		s := r.stats()
		check(r.t, s.Rejected == 1 && s.Dropped+s.CallerRuns == 0 && len(r.calls("reject", "drop")) == 0, "got %+v", s)

		_, err = r.TrySubmit(ended(), r.task(3))
		wantError(r.t, err, context.Canceled)
		r.beginShutdown()
		_, err = r.TrySubmit(background, r.task(3))
		wantError(r.t, err, pools.ErrShutdown)
	})
}

func TestTrySubmitsContextGovernsItsTask(t *testing.T) {
	each(t, queues, fixed(1, 1), func(r *rig) {
		ctx, cancel := context.WithCancel(background)
		running := r.keep(r.TrySubmit(ctx, r.task(1)))
		r.running(1)
		queued := r.keep(r.TrySubmit(ctx, r.task(2)))
		cancel()
		if contextual(r.Variant) {
			wantError(r.t, r.ctx(1).Err(), context.Canceled)
		}
		r.finish(1)
		r.outcome(running, 10, nil)
		r.outcome(queued, 0, context.Canceled)
	})
}
