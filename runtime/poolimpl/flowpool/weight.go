package flowpool

import (
	"fmt"

	"github.com/poolgen/poolgen/runtime/pools"
)

// Weight holds a value of any integer type.
type Weight struct {
	size     uint64
	negative bool
}

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// WeightOf returns n as a Weight.
func WeightOf[N integer](n N) Weight { return Weight{size: uint64(n), negative: n < 0} }

// check returns an error for a weight that could never be admitted.
func (w Weight) check(limit int64) error {
	switch {
	case w.negative:
		return fmt.Errorf("%w: its weight is %d, and must be from 0 to the limit of %d", pools.ErrTooHeavy, int64(w.size), limit)
	case w.size > uint64(limit):
		return fmt.Errorf("%w: its weight is %d, and the limit is %d", pools.ErrTooHeavy, w.size, limit)
	}
	return nil
}

// rejectOverweight rejects the blocked submitters whose tasks are too heavy for a new limit.
func (f *Dispatcher[T, K, R]) rejectOverweight() {
	limit := weightBound(f.limits.WeightLimit)
	for n := f.blocked.Front(); n != nil; {
		next := n.Next
		if err := WeightOf(n.Value.Job.waiter.Task.Weight).check(limit); err != nil {
			f.rejectBlocked(n, err)
		}
		n = next
	}
}
