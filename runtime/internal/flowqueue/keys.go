package flowqueue

import "maps"

// ByKey gives each key of a new queue its own lane.
func ByKey[V any, K comparable](q *Queue[V, K]) {
	q.lanes = &hashTable[V, K]{lanes: map[K]*lane[V, K]{}}
}

// ByPriority makes a new queue start the task with the lowest key first.
func (q *Queue[V, K]) ByPriority(compare func(a, b K) int) {
	q.only.line.compare = func(a, b *Task[V, K]) int { return compare(a.Key, b.Key) }
}

// Keys returns how many keys the queue remembers.
func (q *Queue[V, K]) Keys() int {
	if q.lanes == nil {
		return 0
	}
	return q.lanes.len()
}

// laneOf returns the lane of key, which is then to be refiled.
func (q *Queue[V, K]) laneOf(key K) *lane[V, K] {
	if q.lanes == nil {
		return &q.only
	}
	l := q.lanes.get(key)
	if l == nil {
		// So forgetting keeps up with any flood of keys, and leaves a steady few to Sweep.
		if q.quiet.len > mostSpares {
			q.sweep(2)
		}
		l = q.spareLanes.get()
		l.key, l.bucket = key, fullBucket(q.rules.KeyRate, q.now)
		q.lanes.add(l)
	}
	return l
}

func (q *Queue[V, K]) forget(l *lane[V, K]) {
	l.turn.remove()
	l.wake.remove()
	q.lanes.remove(l)
	q.spareLanes.put(l, false)
}

func (q *Queue[V, K]) allLanes() []*lane[V, K] {
	if q.lanes == nil {
		return []*lane[V, K]{&q.only}
	}
	return q.lanes.all()
}

// table finds a lane by its key. It is an interface because a priority need not be comparable.
type table[V, K any] interface {
	get(key K) *lane[V, K]
	add(l *lane[V, K])
	remove(l *lane[V, K])
	all() []*lane[V, K]
	len() int
}

type hashTable[V any, K comparable] struct {
	lanes map[K]*lane[V, K]
	peak  int
}

func (h *hashTable[V, K]) get(key K) *lane[V, K] { return h.lanes[key] } //nolint:unused // called through table
func (h *hashTable[V, K]) len() int              { return len(h.lanes) } //nolint:unused // called through table

func (h *hashTable[V, K]) add(l *lane[V, K]) { //nolint:unused // called through table
	h.lanes[l.key] = l
	h.peak = max(h.peak, len(h.lanes))
}

func (h *hashTable[V, K]) remove(l *lane[V, K]) { //nolint:unused // called through table
	delete(h.lanes, l.key)
	// A map never shrinks by itself.
	if n := len(h.lanes); h.peak > mostSpares && n < h.peak/8 {
		smaller := make(map[K]*lane[V, K], n)
		maps.Copy(smaller, h.lanes)
		h.lanes, h.peak = smaller, n
	}
}

func (h *hashTable[V, K]) all() []*lane[V, K] { //nolint:unused // called through table
	lanes := make([]*lane[V, K], 0, len(h.lanes))
	for _, l := range h.lanes {
		lanes = append(lanes, l)
	}
	return lanes
}
