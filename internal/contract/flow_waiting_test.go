//go:build withpools

package contract

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

// waits lists the ways to keep the job "a1" queued for a minute, beside an idle worker.
var waits = map[string]func(*keyedRig) *flowpools.KeyedFuture{
	"a back-off": func(r *keyedRig) *flowpools.KeyedFuture {
		return r.submit(job("a1", failsOnceWith(pools.RetryAfter(errFlaky, time.Minute))))
	},
	"the pool's token": func(r *keyedRig) *flowpools.KeyedFuture {
		r.configure(pools.WithRate(1, time.Minute, 1))
		r.execute(job("b1"))
		return r.submit(job("a1"))
	},
	"its key's token": func(r *keyedRig) *flowpools.KeyedFuture {
		r.configure(pools.WithKeyRate(1, time.Minute, 1))
		r.execute(job("a0"))
		return r.submit(job("a1"))
	},
	"its key's pause": func(r *keyedRig) *flowpools.KeyedFuture {
		r.pool.PauseKey("a", time.Minute)
		return r.submit(job("a1"))
	},
}

type keyedRig = flowRig[*flowpools.KeyedPool, *flowpools.KeyedFuture]

func TestTaskThatMayNotStartWaitsInTheQueue(t *testing.T) {
	for reason, wait := range waits {
		bubble(t, reason+"/WaitIdle waits", func(t *testing.T) {
			r := newFlowRig(t, flowpools.NewKeyedPool)
			f := wait(r)
			r.wantStats("Active=0 Queued=1")
			r.wantIdleAt(time.Minute)
			r.wantOutcome(f, "a1")
		})
		bubble(t, reason+"/Shutdown waits", func(t *testing.T) {
			r := newFlowRig(t, flowpools.NewKeyedPool)
			f := wait(r)
			synctest.Wait()
			r.wantClosedAt(time.Minute)
			r.wantOutcome(f, "a1")
		})
		bubble(t, reason+"/Cancel lets the pool terminate", func(t *testing.T) {
			r := newFlowRig(t, flowpools.NewKeyedPool)
			f := wait(r)
			time.AfterFunc(sec, func() { equal(t, "Cancel", f.Cancel(), true) })
			r.wantClosedAt(sec)
			r.wantOutcome(f, "", context.Canceled)
			r.wantHook("drop", "a1", context.Canceled)
			equal(t, "a second Cancel", f.Cancel(), false)
		})
		bubble(t, reason+"/ShutdownNow hands it back", func(t *testing.T) {
			r := newFlowRig(t, flowpools.NewKeyedPool)
			f := wait(r)
			synctest.Wait()
			equal(t, "handed back", fmt.Sprint(namesOf(r.pool.ShutdownNow())), "[a1]")
			r.wantOutcome(f, "", pools.ErrShutdown)
			r.wantHook("drop", "")
			r.wantStats("State=Terminated Dropped=1")
		})
	}
}

func TestShutdownNowReturnsEachKeysTasksInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewKeyedPool)
		r.execute(job("a1", fails(1)))
		synctest.Wait()
		r.pool.Pause()
		r.execute(jobs("b1 a2 b2 a3 c1 b3")...)
		byKey := map[string][]string{}
		for _, j := range r.pool.ShutdownNow() {
			byKey[j.Key] = append(byKey[j.Key], j.Name)
		}
		equal(t, "handed back", fmt.Sprint(byKey), "map[a:[a1 a2 a3] b:[b1 b2 b3] c:[c1]]")
	})
}

func TestShutdownNowReturnsTasksByPriority(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewRankedPool)
		r.execute(job("x", takes(sec)), job("c", ranks(2)), job("a", ranks(1)), job("d", ranks(2)), job("b", ranks(1)))
		equal(t, "handed back", fmt.Sprint(namesOf(r.pool.ShutdownNow())), "[a b c d]")
	})
}
