//go:build withpools

package contract

import (
	"context"
	"testing"
	"time"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestBlockedSubmitters(t *testing.T) {
	bubble(t, "starts admit them in arrival order", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, capacity(1))
		r.execute(jobs("a b", takes(sec))...)
		c, d, e := r.block(job("c", takes(sec))), r.block(job("d", takes(sec))), r.block(job("e"))
		r.wantStats("Blocked=3")
		r.wantAnswer(c, sec, nil)
		r.wantAnswer(d, 2*sec, nil)
		r.wantAnswer(e, 3*sec, nil)
		r.wantOrder("a@0s b@1s c@2s d@3s e@4s")
	})
	bubble(t, "a merge admits one", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewFirstPool, capacity(1))
		r.execute(jobs("a b", takes(sec))...)
		c1, d, c2 := r.block(job("c1", takes(sec))), r.block(job("d")), r.block(job("c2"))
		r.wantAnswer(c1, sec, nil)
		r.wantAnswer(c2, sec, nil)
		r.wantAnswer(d, 2*sec, nil)
		r.wantHook("drop", "c2", pools.ErrCoalesced)
	})
	bubble(t, "the end of a key's pause admits one", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, capacity(1))
		r.pool.PauseKey("a", time.Hour)
		r.pool.PauseKey("b", sec)
		r.execute(job("a"))
		r.wantAnswer(r.block(job("b")), sec, nil)
		r.wantOrder("b@1s a@1h0m0s")
	})
	bubble(t, "a token admits one", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, capacity(1), pools.WithRate(1, sec, 1))
		r.pool.PauseKey("a", time.Hour)
		r.execute(jobs("x a")...)
		r.wantAnswer(r.block(job("b")), sec, nil)
	})
	bubble(t, "a free worker goes to the queued tasks first", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, capacity(2))
		r.execute(jobs("a b c", takes(sec))...)
		r.block(job("d"))
		r.wantOrder("a@0s b@1s c@2s d@3s")
	})
	bubble(t, "one that waits for its key's capacity holds up only that key", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, capacity(2), pools.WithKeyCapacity(1))
		r.execute(jobs("a1 a2", takes(time.Minute))...)
		a3 := r.block(job("a3"))
		b1 := r.submit(job("b1"))
		c1 := r.block(job("c1"))
		b1.Cancel()
		r.wantAnswer(c1, 0, nil)
		r.wantAnswer(a3, time.Minute, nil)
	})
	bubble(t, "nobody passes one that waits for weight", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, workers(4), pools.WithWeightLimit(10))
		r.execute(job("a", weighs(6), takes(sec)))
		heavy := r.block(job("b", weighs(6)))
		r.wantFull(job("c", weighs(1)))
		r.wantFull(job("c"))
		light := r.block(job("d", weighs(1)))
		r.wantAnswer(heavy, sec, nil)
		r.wantAnswer(light, sec, nil)
	})
	bubble(t, "only another key's task that can start passes one that waits for a slot", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, workers(2), capacity(1))
		r.execute(jobs("a1 a2", takes(sec))...)
		a3 := r.block(job("a3"))
		r.pool.PauseKey("c", sec)
		r.wantFull(job("a4"))
		r.wantFull(job("c1"))
		r.wantRoom(job("b1"))
		r.wantAnswer(a3, sec, nil)
	})
	bubble(t, "one that gives up makes way", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, workers(2), pools.WithWeightLimit(10))
		r.execute(job("a", weighs(6), takes(time.Hour)))
		heavy, light := r.block(job("b", weighs(6))), r.block(job("c", weighs(1)))
		r.until(sec)
		heavy.giveUp()
		r.wantAnswer(heavy, sec, context.Canceled)
		r.wantAnswer(light, sec, nil)
		r.wantStats("Blocked=0 Rejected=1")
		r.wantHook("drop", "")
	})
	bubble(t, "Shutdown turns them away", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, capacity(1))
		r.execute(jobs("a b", takes(sec))...)
		c, d := r.block(job("c")), r.block(job("d"))
		r.wantClosedAt(2 * sec)
		r.wantAnswer(c, 0, pools.ErrShutdown)
		r.wantAnswer(d, 0, pools.ErrShutdown)
		r.wantStats("Rejected=2 Completed=2")
	})
}
