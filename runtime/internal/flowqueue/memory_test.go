package flowqueue

import (
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
)

const crowd = 10 * maxSpares

func TestHeapShrinksAndKeepsItsOrder(t *testing.T) {
	var s sorted[element]
	elements := make([]element, crowd)
	for _, i := range rand.New(rand.NewPCG(1, 0)).Perm(crowd) {
		s.insert(&elements[i].place, &elements[i], time.Duration(i), 0)
	}
	for i := range elements {
		if s.first() != &elements[i] {
			t.Fatalf("element %d is out of order", i)
		}
		elements[i].place.remove()
		if cap(s.heap) > max(maxSpares, 8*(s.len+1)) {
			t.Fatalf("a heap of %d has room for %d", s.len, cap(s.heap))
		}
	}
	for _, e := range s.heap[:cap(s.heap)] {
		if e.link != nil {
			t.Fatal("an empty heap keeps an element alive")
		}
	}
}

func TestIdleKeysAreSweptInPortionsAndTheirTableShrinks(t *testing.T) {
	b := newBench(noLimits())
	b.PauseKey(-1, instant.Never)
	b.offer(-1)
	for key := range crowd {
		b.PauseKey(key, time.Second)
	}
	table := b.byKey.(*hashTable[int, int])
	large := reflect.ValueOf(table.queues).UnsafePointer()
	for keys := b.Keys(); keys > 1; keys = b.Keys() {
		b.Advance(b.NextSweep())
		b.Sweep()
		if b.Keys() != max(keys-sweepSize, 1) {
			t.Fatalf("a sweep left %d of %d keys", b.Keys(), keys)
		}
	}
	if reflect.ValueOf(table.queues).UnsafePointer() == large || table.peak > maxSpares {
		t.Errorf("the table of one key has had %d", table.peak)
	}
	if kept := len(b.spareKeys.kept); kept > maxSpares {
		t.Errorf("%d spare key queues are kept", kept)
	}
	b.ResumeKey(-1)
	if b.runAll() != 1 {
		t.Error("the busy key was lost")
	}
}

func TestForgettingKeepsUpWithAFloodOfKeysWithoutSweep(t *testing.T) {
	rules := noLimits()
	rules.KeyRate = Rate{N: 1, Per: 10 * time.Millisecond, Burst: 1}
	b := newBench(rules)
	for key := range 3 * maxSpares {
		b.Advance(time.Duration(key) * time.Millisecond)
		b.offer(key)
		b.runAll()
		if b.Keys() > maxSpares+1 {
			t.Fatalf("%d keys are remembered, of which 10 lack a token", b.Keys())
		}
	}
}

func TestSteadyLoadAllocatesNothing(t *testing.T) {
	b, r := newBench(noLimits()), new(Run[int, int])
	allocations := testing.AllocsPerRun(100, func() {
		for i := range 20 {
			b.offer(i % 5)
		}
		for b.Pop(r) {
			b.finish(r)
		}
	})
	if allocations != 0 {
		t.Errorf("20 tasks take %v allocations", allocations)
	}
}
