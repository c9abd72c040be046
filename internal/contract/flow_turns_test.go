//go:build withpools

package contract

import (
	"testing"
	"time"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestTurns(t *testing.T) {
	bubble(t, "keys take turns, at first in arrival order", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool)
		r.pool.Pause()
		r.execute(jobs("b1 b2 b3 a1 a2 c1 a3 c2")...)
		r.pool.Resume()
		r.wantOrder("b1@0s a1@0s c1@0s b2@0s a2@0s c2@0s b3@0s a3@0s")
	})
	bubble(t, "they do so above concurrency 1", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, pools.WithKeyConcurrency(3))
		r.pool.Pause()
		r.execute(jobs("a1 a2 a3 b1 b2")...)
		r.pool.Resume()
		r.wantOrder("a1@0s b1@0s a2@0s b2@0s a3@0s")
	})
	bubble(t, "they share the pool's tokens", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, workers(4), pools.WithRate(1, sec, 1), pools.WithKeyConcurrency(4))
		r.pool.Pause()
		r.execute(jobs("a1 a2 a3 b1 b2 c1")...)
		r.pool.Resume()
		r.wantOrder("a1@0s b1@1s c1@2s a2@3s b2@4s a3@5s")
	})
	bubble(t, "a key has at most concurrency runs", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, workers(8), pools.WithKeyConcurrency(2))
		r.execute(jobs("a1 a2 a3 a4 a5 b1", takes(sec))...)
		r.wantStarts("a1@0s a2@0s b1@0s a3@1s a4@1s a5@2s")
	})
	bubble(t, "a key that may not start holds up no other", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, workers(2))
		r.pool.PauseKey("p", time.Hour)
		r.execute(jobs("p1 p2")...)
		r.execute(job("r1", fails(1)), job("r2"), job("s1", takes(time.Minute)), job("s2"), job("z1"))
		r.wantStarts("r1@0s s1@0s z1@0s r1@1s r2@1s s2@1m0s p1@1h0m0s p2@1h0m0s")
	})
	bubble(t, "it still uses the shared capacity and weight", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, capacity(2), pools.WithWeightLimit(10))
		r.pool.PauseKey("a", time.Hour)
		r.execute(jobs("a1 a2", weighs(4))...)
		r.wantFull(job("b1", weighs(3)))
		r.wantRoom(job("b1", takes(sec)))
		r.wantFull(job("b2"))
	})
	bubble(t, "a key without tasks is remembered while it has a pause or lacks tokens", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, pools.WithKeyRate(1, time.Hour, 1))
		r.execute(job("a1"))
		r.pool.PauseKey("b", 2*time.Hour)
		r.until(59 * time.Minute)
		r.execute(jobs("a2 b1")...)
		r.wantOrder("a1@0s a2@1h0m0s b1@2h0m0s")
	})
}
