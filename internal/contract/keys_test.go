//go:build withpools

package contract

import (
	"testing"
	"time"

	"github.com/poolgen/poolgen/internal/contract/variant"
)

var blockingKeys = and(queue(variant.Keyed), policy(variant.Block))

func (r *rig) beginKeyed(id, key int) *pending {
	return r.begin(func() error { return r.Execute(background, r.keyed(id, key)) })
}

// jam holds one worker with the key 7, which also fills the only slot and has a blocked submitter.
func (r *rig) jam() *pending {
	r.beginKeyed(1, 7).returns(nil)
	r.beginKeyed(2, 7).returns(nil)
	return r.beginKeyed(3, 7).blocks()
}

func TestEveryWayToSubmitAFreeKeyPassesABlockedSubmitter(t *testing.T) {
	each(t, blockingKeys, fixed(2, 1), func(r *rig) {
		stuck := r.jam()
		for _, submit := range []func() error{
			func() error { return r.Execute(background, instant(4)) },
			func() error { _, err := r.Call(background, instant(4)); return err },
			func() error { _, err := r.ExecuteBatch(background, instants(5)); return err },
			func() error { _, err := r.InvokeAll(background, instants(5)); return err },
		} {
			r.begin(submit).returns(nil)
		}
		stuck.blocks()
	})
}

func TestBlockedSubmittersWithFreeKeysPassInArrivalOrder(t *testing.T) {
	each(t, blockingKeys, fixed(2, 1), func(r *rig) {
		stuck := r.jam()
		r.beginKeyed(4, 8).returns(nil)
		sameKey, otherKey, last := r.beginKeyed(5, 8).blocks(), r.beginKeyed(6, 9).blocks(), r.beginKeyed(7, 8).blocks()
		for i, next := range []*pending{sameKey, otherKey, last} {
			next.blocks()
			r.finish(4 + i)
			next.returns(nil)
			r.running(1, 5+i)
		}
		stuck.blocks()
	})
}

func TestCancellingBesideManyBusyKeysKeepsEachKeysOrder(t *testing.T) {
	const keys = 100
	each(t, and(queue(variant.Keyed), not(outerHooks)), fixed(keys, 4*keys), func(r *rig) {
		var doomed []Future
		var want []int
		for id := range 4 * keys {
			if f := r.keep(r.Submit(background, r.keyed(id, id%keys))); id >= keys && (id/keys != 2 || id%2 == 0) {
				doomed = append(doomed, f)
			} else if id >= keys {
				want = append(want, id)
			}
		}
		for _, f := range doomed {
			check(r.t, f.Cancel(), "a queued task could not be cancelled")
		}
		for id := range keys {
			r.finish(id)
		}
		r.running(want...)
	})
}

func TestABusyKeysLineGivesBackTheMemoryOfABurst(t *testing.T) {
	const burst = 50_000
	each(t, and(queue(variant.Keyed), not(outerHooks)), fixed(2, burst+9), func(r *rig) {
		r.beginKeyed(1, 7).returns(nil)
		before := liveHeap()
		for range burst {
			must(r.t, r.Execute(background, instant(7)))
		}
		r.beginKeyed(2, 7).returns(nil)
		r.beginKeyed(3, 7).returns(nil)
		r.finish(1)
		time.Sleep(time.Second)
		r.running(2)
		kept := r.keptSince(before)
		check(r.t, kept < 8*burst, "%d bytes stay", kept)
	})
}
