package forkjoin

import (
	"sync/atomic"
	"testing"

	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// testDeque stands for a scope.
type testDeque struct {
	top    atomic.Uint64
	bottom atomic.Uint32
	slot   Slot[testDeque]
}

// listedDeques returns a set of workers without a free place, and n deques that each have a fork on offer.
func listedDeques(n int) (*Workers[testDeque], []testDeque) {
	workers := &Workers[testDeque]{life: &poolimpl.Lifecycle{}, ctl: new(atomic.Uint64)}
	deques := make([]testDeque, n)
	for i := range deques {
		d := &deques[i]
		d.slot.init(d, &d.top, &d.bottom)
		d.bottom.Store(1)
		workers.Offer(&d.slot)
	}
	return workers, deques
}

func TestAClimbAmongStolenForksIsBounded(t *testing.T) {
	var deepest *Steal[testDeque]
	for range 10_000 {
		deepest = &Steal[testDeque]{parent: deepest}
	}
	steps := 0
	deepest.nearest(func(*Steal[testDeque]) bool {
		steps++
		return false
	})
	if steps > 100 {
		t.Errorf("it took %d steps", steps)
	}
}

func TestThievesPassAnEmptyDequeOnlyOnce(t *testing.T) {
	workers, deques := listedDeques(1000)
	for i := 1; i < len(deques); i++ {
		deques[i].bottom.Store(0)
	}
	if victim, _ := workers.FindVictim(&deques[1].slot, nil); victim != &deques[0] {
		t.Error("the only fork was not found")
	}
	if workers.offers.Len != 1 || !deques[1].slot.Unlisted.Load() {
		t.Errorf("%d deques are still listed, or an empty one has not been told", workers.offers.Len)
	}
}

func TestAJoinerSearchesFewDeques(t *testing.T) {
	workers, deques := listedDeques(1000)
	joiner, thief := &deques[998], &deques[999]
	awaited := &Steal[testDeque]{thief: &thief.slot}
	for i, want := range map[int]*testDeque{0: nil, 990: &deques[990]} { // the latest offer is searched first
		deques[i].slot.runningSteal = &Steal[testDeque]{parent: awaited}
		if victim, _ := workers.FindVictim(&joiner.slot, awaited); victim != want {
			t.Errorf("with a descendant in deque %d, found one: %v", i, victim != nil)
		}
		deques[i].slot.runningSteal = nil
	}
}
