//go:build withpools

package contract

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

// A task from Execute skips some steps unless a key of the spec needs them. Each pool here has only one such
// key, so that no other hides a shortcut that is taken wrongly.

func TestTasksFromExecuteStartByPriority(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBareRankedPool)
		r.pool.Pause()
		r.execute(job("c", ranks(3)), job("a", ranks(1)), job("b", ranks(2)))
		r.pool.Resume()
		r.wantOrder("a@0s b@0s c@0s")
	})
}

func TestTaskFromExecuteFollowsOneThatCameDueWhileTheWorkersWereBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewLastingPool)
		r.execute(job("a", takes(3*sec)), job("b"))
		schedule(r, job("c"), sec)
		r.until(2 * sec)
		r.execute(job("d"))
		r.wantOrder("a@0s b@3s c@3s d@3s")
	})
}

func TestLatestTaskFromExecuteBringsItsValues(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBareLatestPool)
		var got string
		record := does(func(ctx context.Context) error {
			got = valueOf(ctx)
			return nil
		})
		r.pool.Pause()
		must(t, r.pool.Execute(withValue("first"), job("a1", record)))
		must(t, r.pool.Execute(withValue("latest"), job("a2", record)))
		r.wantClosedAt(0)
		equal(t, "the value", got, "latest")
	})
}

func TestFutureThatJoinsARunFromExecuteGetsItsResult(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBareJoiningPool)
		r.execute(job("a1", takes(sec)))
		synctest.Wait()
		joined := r.submit(job("a2"))
		r.until(sec)
		r.wantOutcome(joined, "a1")
	})
}

func TestTaskFromExecuteCannotSpendOnceItHasSucceeded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBareBudgetPool)
		kept := make(chan context.Context, 1)
		r.execute(job("a", does(func(ctx context.Context) error {
			kept <- ctx
			return nil
		})))
		r.wantIdleAt(0)
		pools.Spend(<-kept, 1000)
		r.execute(job("b"))
		r.wantOrder("a@0s b@0s")
	})
}
