//go:build generated

package suite

import (
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/poolgen/poolgen/runtime/pools"
)

func TestLowestPriorityGoesFirstAndTiesInArrivalOrder(t *testing.T) {
	each(t, queue(Priority), fixed(1, 300), func(r *rig) {
		r.execute(0)
		random, keys, want := rand.New(rand.NewPCG(1, 1)), map[int]int{0: -1}, []int{0}
		for id := 1; id <= 300; id++ {
			keys[id] = random.IntN(8)
			if f := r.keep(r.Submit(bg, r.keyed(id, keys[id]))); random.IntN(3) > 0 {
				r.check(f.Cancel(), "task %d could not be cancelled", id)
			} else {
				want = append(want, id)
			}
		}
		slices.SortStableFunc(want, func(a, b int) int { return keys[a] - keys[b] })
		r.finish(want[:50]...)
		same(r, "run, then handed back", append(r.order(), idsOf(r.ShutdownNow())...), want)
	})
}

func TestEqualKeysRunOneAtATimeInArrivalOrder(t *testing.T) {
	each(t, queue(Keyed), fixed(2, 9), func(r *rig) {
		for id, key := range []int{7, 7, 7, 8, 9} {
			r.is(r.Execute(bg, r.keyed(id, key)), nil)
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
	each(t, queue(Keyed), fixed(2, 1), func(r *rig) {
		r.is(r.TryExecute(bg, r.keyed(1, 7)), nil)
		r.is(r.TryExecute(bg, r.keyed(2, 7)), nil)
		r.is(r.TryExecute(bg, r.keyed(3, 7)), pools.ErrRejected)
		r.is(r.TryExecute(bg, r.keyed(4, 8)), nil)
		r.running(1, 4)
	})
}

func TestAKeyThatCanStartPassesABlockedSubmitter(t *testing.T) {
	each(t, and(queue(Keyed), policy(Block)), fixed(2, 1), func(r *rig) {
		r.is(r.Execute(bg, r.keyed(1, 7)), nil)
		r.is(r.Execute(bg, r.keyed(2, 7)), nil)
		first := r.begin(func() error { return r.Execute(bg, r.keyed(3, 7)) }).blocks()
		r.is(r.TryExecute(bg, r.keyed(4, 8)), nil)
		r.is(r.TryExecute(bg, r.keyed(5, 9)), pools.ErrRejected)
		r.running(1, 4)
		r.finish(1)
		first.returns(nil)
	})
}

func TestCancellingAKeyedTaskPassesItsTurnOn(t *testing.T) {
	each(t, queue(Keyed), fixed(2, 9), func(r *rig) {
		var futures []Future
		for id := range 4 {
			futures = append(futures, r.keep(r.Submit(bg, r.keyed(id, 7))))
		}
		futures[1].Cancel()
		r.running(0)
		r.finish(0)
		r.running(2)
		same(r, "handed back", idsOf(r.ShutdownNow()), []int{3})
	})
}

func TestTheSubmitterAsksForAKeyOnceAndOutsideTheLock(t *testing.T) {
	each(t, queue(Priority, Keyed), fixed(1, 9), func(r *rig) {
		var asked atomic.Int32
		task := instant(1)
		task.OnBy = func() { asked.Add(1); r.Stats() }
		r.execute(0)
		r.is(r.Execute(bg, task), nil)
		r.keep(r.Submit(bg, task))
		_, err := r.ExecuteBatch(bg, []Task{task, task})
		r.is(err, nil)
		r.finish(0)
		equal(r, "calls of by", asked.Load(), 4)
	})
}

func TestACancelledTaskAtTheEndOfItsLaneFreesItsKey(t *testing.T) {
	each(t, queue(Keyed), fixed(2, 9), func(r *rig) {
		r.is(r.Execute(bg, r.keyed(1, 7)), nil)
		r.is(r.Execute(bg, r.keyed(2, 7)), nil)
		r.keep(r.Submit(bg, r.keyed(3, 7))).Cancel()
		r.finish(1, 2)
		r.is(r.Execute(bg, r.keyed(4, 7)), nil)
		r.running(4)
	})
}
