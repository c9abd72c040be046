package heapwalk

import "container/heap"

// InOrder yields in order the indexes of a heap whose n elements have four children each, and
// reports whether it came to the end.
func InOrder(n int, precedes func(i, j int) bool, yield func(i int) bool) bool {
	if n == 0 {
		return true
	}
	f := &frontier{precedes: precedes, indexes: []int{0}}
	for f.Len() > 0 {
		i := heap.Pop(f).(int)
		if !yield(i) {
			return false
		}
		for child := 4*i + 1; child < min(4*i+5, n); child++ {
			heap.Push(f, child)
		}
	}
	return true
}

// frontier is a heap of the indexes that may come next: those whose parents have been yielded.
type frontier struct {
	indexes  []int
	precedes func(i, j int) bool
}

func (f *frontier) Len() int { return len(f.indexes) }

func (f *frontier) Less(i, j int) bool { return f.precedes(f.indexes[i], f.indexes[j]) }

func (f *frontier) Swap(i, j int) { f.indexes[i], f.indexes[j] = f.indexes[j], f.indexes[i] }

func (f *frontier) Push(index any) { f.indexes = append(f.indexes, index.(int)) }

func (f *frontier) Pop() any {
	last := f.indexes[len(f.indexes)-1]
	f.indexes = f.indexes[:len(f.indexes)-1]
	return last
}
