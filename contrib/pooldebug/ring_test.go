package pooldebug

import (
	"slices"
	"testing"
)

func TestRingKeepsTheLatestInOrder(t *testing.T) {
	const capacity = 4
	r := newRing[int](capacity)
	var all []int
	for i := range 3 * capacity {
		r.push(i)
		all = append(all, i)
		for n := range capacity + 2 {
			want := all[len(all)-min(n, capacity, len(all)):]
			if got := r.appendLast(nil, n); !slices.Equal(got, want) {
				t.Errorf("the last %d of %v are %v, want %v", n, all, got, want)
			}
		}
	}
	if cap(r.values) != capacity {
		t.Errorf("the ring has grown to %d", cap(r.values))
	}
}
