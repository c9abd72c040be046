//go:build withpools

package contract

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestRates(t *testing.T) {
	bubble(t, "a bucket starts full", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, workers(8), pools.WithRate(2, sec, 3))
		r.execute(jobs("a b c d e")...)
		r.wantStarts("a@0s b@0s c@0s d@500ms e@1s")
	})
	bubble(t, "it holds no more than the burst", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, pools.WithRate(1, sec, 2))
		r.execute(jobs("a b")...)
		r.until(time.Minute)
		r.execute(jobs("c d e")...)
		r.wantOrder("a@0s b@0s c@1m0s d@1m0s e@1m1s")
	})
	bubble(t, "rounding does not build up", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, pools.WithRate(3, sec, 2))
		r.execute(many("a", 302)...)
		r.wantIdleAt(100 * sec)
	})
	bubble(t, "each key has its own", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, workers(2), pools.WithKeyRate(1, sec, 2))
		r.execute(jobs("a1 a2 a3 b1 b2 b3 b4")...)
		r.wantStarts("a1@0s a2@0s b1@0s b2@0s a3@1s b3@1s b4@2s")
	})
	bubble(t, "a task that lacks its key's token takes none of the pool's", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, pools.WithRate(1, sec, 2), pools.WithKeyRate(1, time.Minute, 1))
		r.execute(jobs("a1 a2 b1 c1")...)
		r.wantOrder("a1@0s b1@0s c1@1s a2@1m0s")
	})
	bubble(t, "a task that lacks the pool's token takes none of its key's", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, pools.WithRate(1, 10*sec, 1), pools.WithKeyRate(1, 15*sec, 1))
		r.execute(jobs("x a1 a2")...)
		r.wantOrder("x@0s a1@10s a2@25s")
	})
	bubble(t, "a retry takes a token", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, pools.WithRate(1, 10*sec, 1))
		r.execute(job("a", fails(1)), job("b"))
		r.wantOrder("a@0s a@10s b@20s")
	})
	bubble(t, "a batch takes one", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool, pools.WithRate(1, 10*sec, 1))
		r.execute(jobs("a b c d e f g")...)
		r.wantOrder("a+b+c@0s d+e+f@10s g@20s")
	})
	bubble(t, "at most burst starts follow a pause", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, workers(4), pools.WithRate(1, ms, 2))
		r.execute(jobs("a b c d e f")...)
		r.pool.Pause()
		r.until(sec)
		r.pool.Resume()
		r.wantStarts("a@0s b@0s c@1s d@1s e@1.001s f@1.002s")
	})
	bubble(t, "at most burst starts follow a key's pause", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, pools.WithKeyRate(1, ms, 1))
		r.execute(jobs("a1 a2 a3")...)
		r.pool.PauseKey("a", sec)
		r.wantOrder("a1@0s a2@1s a3@1.001s")
	})
	bubble(t, "a stall of under 10ms is not taken for a late timer", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, pools.WithRate(1, ms, 1), pools.WithKeyRate(1, ms, 1))
		r.execute(job("a1", takes(5*ms)), job("a2"), job("a3"))
		r.wantOrder("a1@0s a2@5ms a3@6ms")
	})
	bubble(t, "a task whose ctx ends before its handler begins takes none", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewRankedPool, pools.WithRate(1, time.Hour, 1))
		r.script.Start = func() (*flowpools.Conn, error) {
			time.Sleep(sec)
			return &flowpools.Conn{}, nil
		}
		f, cancel := r.submitCancellable(job("a"))
		r.execute(job("b"))
		synctest.Wait()
		cancel()
		r.wantOrder("b@1s")
		r.wantOutcome(f, "", context.Canceled)
	})
}
