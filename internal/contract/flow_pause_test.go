//go:build withpools

package contract

import (
	"context"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestPause(t *testing.T) {
	bubble(t, "Active tasks go on, and the pool accepts", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool, workers(2))
		f := r.submit(job("a", takes(sec)))
		r.pool.Pause()
		r.execute(job("b"))
		r.wantStats("Paused=true Active=1 Queued=1")
		must(t, r.pool.AwaitPause(background))
		equal(t, "the return of AwaitPause", r.now(), sec)
		r.wantOutcome(f, "a")
		r.until(5 * sec)
		r.pool.Resume()
		r.wantStats("Paused=false")
		r.wantOrder("a@0s b@5s")
	})
	bubble(t, "AwaitPause ends with its ctx", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool)
		must(t, r.pool.AwaitPause(background))
		r.execute(jobs("a b c", takes(time.Minute))...)
		r.pool.Pause()
		ctx, cancel := context.WithTimeout(background, sec)
		defer cancel()
		wantError(t, r.pool.AwaitPause(ctx), context.DeadlineExceeded)
	})
	bubble(t, "it holds retries, and WaitIdle waits", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		r.execute(job("a", fails(1)))
		r.pool.Pause()
		r.until(2 * sec)
		r.wantStats("Queued=1 BackingOff=0")
		time.AfterFunc(3*sec, r.pool.Resume)
		r.wantIdleAt(5 * sec)
	})
	bubble(t, "pauses do not nest", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		r.pool.Resume()
		r.pool.Pause()
		r.pool.Pause()
		r.execute(job("a"))
		r.until(sec)
		r.pool.Resume()
		r.wantOrder("a@1s")
	})
	bubble(t, "Shutdown lifts it for good", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		r.pool.Pause()
		r.execute(job("a", calls(r.pool.Pause)), job("b"))
		r.wantClosedAt(0)
		r.wantStats("Completed=2 Paused=false")
	})
	bubble(t, "a handler may call them all", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool)
		r.execute(job("a", calls(func() {
			r.pool.Pause()
			r.pool.Resume()
			r.pool.PauseKey("a", sec)
			r.pool.ResumeKey("a")
			r.pool.Pause()
		})), job("b"))
		r.wantOrder("a@0s")
	})
}

func TestPauseKey(t *testing.T) {
	bubble(t, "it holds one key, known or not", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, workers(2))
		r.execute(job("a1", takes(sec)), job("a2"))
		r.pool.PauseKey("a", 2*sec)
		r.pool.PauseKey("b", 3*sec)
		r.execute(jobs("b1 c1")...)
		r.wantStats("Paused=false")
		r.wantStarts("a1@0s c1@0s a2@2s b1@3s")
	})
	bubble(t, "the later end stands", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool)
		for _, d := range []time.Duration{2 * sec, 5 * sec, sec, 0, -sec} {
			r.pool.PauseKey("a", d)
		}
		r.until(sec)
		r.pool.PauseKey("b", math.MaxInt64)
		r.execute(jobs("a b")...)
		r.wantOrder("a@5s")
	})
	bubble(t, "ResumeKey lifts it, and ends that key's back-offs", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool, pools.WithKeyConcurrency(2), pools.WithRetry(2, time.Hour, time.Hour))
		r.execute(jobs("a1 a2 b1", fails(1))...)
		synctest.Wait()
		r.pool.PauseKey("a", time.Minute)
		r.pool.PauseKey("a", time.Minute)
		r.execute(job("a3"))
		r.until(sec)
		r.pool.ResumeKey("a")
		r.pool.ResumeKey("unknown")
		r.wantStarts("a1@0s a2@0s b1@0s a1@1s a2@1s a3@1s b1@1h0m0s")
	})
	bubble(t, "ResumeKey keeps the order of a batch that backs off", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedBatchPool)
		r.execute(jobs("a1 a2 a3", fails(1))...)
		r.until(ms)
		r.pool.ResumeKey("a")
		r.wantOrder("a1+a2+a3@0s a1+a2+a3@1ms")
	})
	bubble(t, "ResumeKey makes no delayed task due", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewTimedPool)
		schedule(r, job("a"), sec)
		r.pool.ResumeKey("a")
		r.wantOrder("a@1s")
	})
	bubble(t, "it and Pause are independent", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool)
		r.pool.PauseKey("a", 5*sec)
		r.pool.Pause()
		r.execute(jobs("a b")...)
		r.pool.ResumeKey("b")
		r.until(sec)
		r.pool.Resume()
		r.wantOrder("b@1s a@5s")
	})
}
