//go:build withpools

package contract

import (
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestLowestPriorityGoesFirstAndTiesInArrivalOrder(t *testing.T) {
	each(t, queue(variant.Priority), fixed(1, 300), func(r *rig) {
		r.execute(0)
		random, keys, want := rand.New(rand.NewPCG(1, 1)), map[int]int{0: -1}, []int{0}
		for id := 1; id <= 300; id++ {
			keys[id] = random.IntN(8)
			if f := r.keep(r.Submit(background, r.keyed(id, keys[id]))); random.IntN(3) > 0 {
				check(r.t, f.Cancel(), "task %d could not be cancelled", id)
			} else {
				want = append(want, id)
			}
		}
		slices.SortStableFunc(want, func(a, b int) int { return keys[a] - keys[b] })
		r.finish(want[:50]...)
		equalSlices(r.t, "run, then handed back", append(r.order(), idsOf(r.ShutdownNow())...), want)
	})
}

func TestEqualKeysRunOneAtATimeInArrivalOrder(t *testing.T) {
	each(t, queue(variant.Keyed), fixed(2, 9), func(r *rig) {
		for id, key := range []int{7, 7, 7, 8, 9} {
			must(r.t, r.Execute(background, r.keyed(id, key)))
		}
		r.running(0, 3)
		r.finish(3)
		r.running(0, 4) // it waits for no other key
		r.finish(4)
		r.running(0)
		r.explode(0)
		r.running(1)
		r.goexit(1)
		r.running(2)
	})
}

func TestAKeyedPoolAtCapacityIsFullOnlyForATakenKey(t *testing.T) {
	each(t, queue(variant.Keyed), fixed(2, 1), func(r *rig) {
		must(r.t, r.TryExecute(background, r.keyed(1, 7)))
		must(r.t, r.TryExecute(background, r.keyed(2, 7)))
		wantError(r.t, r.TryExecute(background, r.keyed(3, 7)), pools.ErrRejected)
		must(r.t, r.TryExecute(background, r.keyed(4, 8)))
		r.running(1, 4)
	})
}

func TestAKeyThatCanStartPassesABlockedSubmitter(t *testing.T) {
	each(t, and(queue(variant.Keyed), policy(variant.Block)), fixed(2, 1), func(r *rig) {
		must(r.t, r.Execute(background, r.keyed(1, 7)))
		must(r.t, r.Execute(background, r.keyed(2, 7)))
		first := r.begin(func() error { return r.Execute(background, r.keyed(3, 7)) }).blocks()
		must(r.t, r.TryExecute(background, r.keyed(4, 8)))
		wantError(r.t, r.TryExecute(background, r.keyed(5, 9)), pools.ErrRejected)
		r.running(1, 4)
		r.finish(1)
		first.returns(nil)
	})
}

func TestCancellingAKeyedTaskPassesItsTurnOn(t *testing.T) {
	each(t, queue(variant.Keyed), fixed(2, 9), func(r *rig) {
		var futures []Future
		for id := range 4 {
			futures = append(futures, r.keep(r.Submit(background, r.keyed(id, 7))))
		}
		futures[1].Cancel()
		r.running(0)
		r.finish(0)
		r.running(2)
		equalSlices(r.t, "handed back", idsOf(r.ShutdownNow()), []int{3})
	})
}

func TestTheSubmitterAsksForAKeyOnceAndOutsideTheLock(t *testing.T) {
	each(t, queue(variant.Priority, variant.Keyed), fixed(1, 9), func(r *rig) {
		var asked atomic.Int32
		task := instant(1)
		task.OnBy = func() { asked.Add(1); r.Stats() }
		r.execute(0)
		must(r.t, r.Execute(background, task))
		r.keep(r.Submit(background, task))
		_, err := r.ExecuteBatch(background, []Task{task, task})
		must(r.t, err)
		r.finish(0)
		equal(r.t, "calls of by", asked.Load(), 4)
	})
}

func TestACancelledTaskAtTheEndOfItsLaneFreesItsKey(t *testing.T) {
	each(t, queue(variant.Keyed), fixed(2, 9), func(r *rig) {
		must(r.t, r.Execute(background, r.keyed(1, 7)))
		must(r.t, r.Execute(background, r.keyed(2, 7)))
		r.keep(r.Submit(background, r.keyed(3, 7))).Cancel()
		r.finish(1, 2)
		must(r.t, r.Execute(background, r.keyed(4, 7)))
		r.running(4)
	})
}
