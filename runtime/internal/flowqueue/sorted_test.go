package flowqueue

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
)

type element struct {
	class  int
	rank   time.Duration
	serial uint64
	place  link[element]
}

func TestSortedAgreesWithSortingASlice(t *testing.T) {
	byClass := func(a, b *element) int { return cmp.Compare(a.class, b.class) }
	inOrder := func(a, b *element) int {
		return cmp.Or(byClass(a, b), cmp.Compare(a.rank, b.rank), cmp.Compare(a.serial, b.serial))
	}
	for seed := range *seeds {
		random := rand.New(rand.NewPCG(seed, 0))
		var s sorted[element]
		var want []*element
		classes, disorder := 1, 1<<random.IntN(10)
		if seed%2 == 0 {
			s.compare, classes = byClass, 3
		}
		elements := make([]element, 150)
		for step := range 600 {
			e := &elements[random.IntN(len(elements))]
			if len(want) > 0 && random.IntN(5) == 0 {
				e = want[0]
			}
			want = slices.DeleteFunc(want, func(other *element) bool { return other == e })
			e.place.remove()
			if random.IntN(4) > 0 {
				e.class, e.rank, e.serial = random.IntN(classes), time.Duration(step/8+random.IntN(disorder)), uint64(step^3)
				s.insert(&e.place, e, e.rank, e.serial)
				at, _ := slices.BinarySearchFunc(want, e, inOrder)
				want = slices.Insert(want, at, e)
			}
			first, rank := (*element)(nil), instant.Never
			if len(want) > 0 {
				first, rank = want[0], want[0].rank
			}
			if s.len != len(want) || s.first() != first || s.firstRank() != rank {
				t.Fatalf("seed %d, step %d: the first of %d is %+v, want %+v of %d", seed, step, s.len, s.first(), first, len(want))
			}
		}
		if !slices.Equal(slices.Collect(func(yield func(*element) bool) { s.walk(yield) }), want) {
			t.Fatalf("seed %d: the entries are out of order", seed)
		}
		for i, e := range want {
			if s.first() != e {
				t.Fatalf("seed %d: element %d is %+v, want %+v", seed, i, s.first(), e)
			}
			e.place.remove()
		}
	}
}

func TestSortedNeedsNoHeapForWhatArrivesInOrder(t *testing.T) {
	var s sorted[element]
	elements := make([]element, 100)
	for i := range elements {
		s.insert(&elements[i].place, &elements[i], time.Duration(i/3), uint64(i))
	}
	if cap(s.heap) != 0 {
		t.Errorf("the heap has room for %d", cap(s.heap))
	}
}
