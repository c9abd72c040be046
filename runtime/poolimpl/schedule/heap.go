package schedule

import (
	"time"

	"github.com/poolgen/poolgen/runtime/internal/heapwalk"
	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// turn is a task's position in a Queue.
type turn struct {
	due     time.Duration
	arrival uint64
}

func (t turn) precedes(other turn) bool {
	if t.due == other.due {
		return t.arrival < other.arrival
	}
	return t.due < other.due
}

type entry[V any] struct {
	turn
	value V
}

// turnHeap yields its values by their turns. Each entry has four children, which halves the cache
// misses of a binary heap.
type turnHeap[V any] struct {
	// The entries are in pages, which are allocated as needed. One slice would be copied as
	// it grew, and that costs more than all other work on the heap.
	pages []*[pageSize]entry[V]
	count int
}

const pageSize = 256

func (h *turnHeap[V]) at(i int) *entry[V] { return &h.pages[uint(i)/pageSize][uint(i)%pageSize] }

func (h *turnHeap[V]) push(t turn, value V) {
	if h.count == len(h.pages)*pageSize {
		h.pages = append(h.pages, new([pageSize]entry[V]))
	}
	i := h.count
	hole := h.at(i)
	h.count++
	for i > 0 {
		i = (i - 1) / 4
		parent := h.at(i)
		if !t.precedes(parent.turn) {
			break
		}
		*hole = *parent
		hole = parent
	}
	hole.turn = t
	hole.value = value
}

// removeFirst removes the entry at 0.
func (h *turnHeap[V]) removeFirst() {
	h.count--
	last := h.at(h.count)
	h.sink(0, last)
	*last = entry[V]{}
	h.trim()
}

// sink puts e, which is not in the heap, at i or as far below as it belongs.
func (h *turnHeap[V]) sink(i int, e *entry[V]) {
	hole := h.at(i)
	for first := 4*i + 1; first < h.count; first = 4*i + 1 {
		var best *entry[V]
		rest := h.pages[uint(first)/pageSize][uint(first)%pageSize:]
		if len(rest) >= 4 && first+3 < h.count {
			// All four children are in one page. The best is found by arithmetic, since
			// the processor could not predict branches on these comparisons.
			left := poolimpl.Bit(rest[1].precedes(rest[0].turn))
			right := 2 + poolimpl.Bit(rest[3].precedes(rest[2].turn))
			child := left + (right-left)*poolimpl.Bit(rest[right].precedes(rest[left].turn))
			i, best = first+child, &rest[child]
		} else {
			i, best = first, &rest[0]
			for sibling := first + 1; sibling < min(first+4, h.count); sibling++ {
				if h.at(sibling).precedes(best.turn) {
					i, best = sibling, h.at(sibling)
				}
			}
		}
		if !best.precedes(e.turn) {
			break
		}
		*hole = *best
		hole = best
	}
	*hole = *e
}

// trim frees the empty pages. It keeps one, which saves a steady load from allocating.
func (h *turnHeap[V]) trim() {
	for last := len(h.pages) - 1; (last-1)*pageSize > h.count; last-- {
		h.pages[last] = nil
		h.pages = h.pages[:last]
	}
}

// removeAll removes the entries for whose values unwanted holds.
func (h *turnHeap[V]) removeAll(unwanted func(V) bool) {
	kept := 0
	for start := 0; start < h.count; start += pageSize {
		page := h.pages[start/pageSize][:min(pageSize, h.count-start)]
		// Asking about a page's values before acting on any lets their cache misses overlap.
		var removed [pageSize]bool
		for i := range page {
			removed[i] = unwanted(page[i].value)
		}
		// Every entry is copied, and the next overwrites one that is removed. That leaves no branch to mispredict.
		for i := range page {
			*h.at(kept) = page[i]
			kept += poolimpl.Bit(!removed[i])
		}
	}
	for i := kept; i < h.count; i++ {
		*h.at(i) = entry[V]{}
	}
	h.count = kept
	h.trim()
	h.restoreOrder()
}

// restoreOrder sinks every entry that has a child, from the last back to the root.
func (h *turnHeap[V]) restoreOrder() {
	for i := (h.count+2)/4 - 1; i >= 0; i-- {
		e := *h.at(i)
		h.sink(i, &e)
	}
}

// inOrder yields the entries by their turns.
func (h *turnHeap[V]) inOrder(yield func(*entry[V]) bool) {
	precedes := func(i, j int) bool { return h.at(i).precedes(h.at(j).turn) }
	heapwalk.InOrder(h.count, precedes, func(i int) bool { return yield(h.at(i)) })
}

// countDue returns how many of the entries at i and below are due by now. It leaves out those for
// whose values ignored holds.
func (h *turnHeap[V]) countDue(i int, now time.Duration, ignored func(V) bool) (count int) {
	if i >= h.count || h.at(i).due > now {
		return 0
	}
	if !ignored(h.at(i).value) {
		count++
	}
	for child := 4*i + 1; child <= 4*i+4; child++ {
		count += h.countDue(child, now, ignored)
	}
	return count
}
