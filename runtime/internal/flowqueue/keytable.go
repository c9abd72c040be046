package flowqueue

import (
	"iter"
	"maps"
)

// ByKey gives each key of a new queue its own order and limits.
func ByKey[V any, K comparable](q *Queue[V, K]) {
	q.byKey = &hashTable[V, K]{queues: map[K]*KeyQueue[V, K]{}, limits: map[K]*ownLimits{}}
}

// ByPriority makes a new queue start the task with the lowest key first.
func (q *Queue[V, K]) ByPriority(compare func(a, b K) int) {
	q.single.ready.compare = func(a, b *Task[V, K]) int { return compare(a.Key, b.Key) }
}

// Keys returns how many keys the queue remembers.
func (q *Queue[V, K]) Keys() int {
	if q.byKey == nil {
		return 0
	}
	return q.byKey.len()
}

// Find returns the KeyQueue of key, or nil if the queue does not remember that key. The answer holds until
// the queue next changes.
func (q *Queue[V, K]) Find(key K) *KeyQueue[V, K] {
	if q.byKey == nil {
		return &q.single
	}
	return q.byKey.get(key)
}

// findOrAddKey returns the KeyQueue of key. The caller must reindex it, or a new one is never forgotten.
func (q *Queue[V, K]) findOrAddKey(key K) *KeyQueue[V, K] {
	k := q.Find(key)
	if k == nil {
		return q.addKey(key)
	}
	// Forget an overdue key now, so that a new task meets a closed breaker whether or not a sweep has run.
	if k.breaker != nil && q.isForgettable(k) {
		q.forget(k)
		return q.addKey(key)
	}
	return k
}

// addKey returns a new KeyQueue, which the caller must reindex.
func (q *Queue[V, K]) addKey(key K) *KeyQueue[V, K] {
	// Forgetting two keys for each new one keeps up with any flood. A steady few are left to Sweep.
	if q.idleKeys.len > maxSpares {
		q.sweep(2)
	}
	k := q.spareKeys.get()
	k.key = key
	k.limits = &q.commonLimits
	if q.keysWithOwnLimits > 0 {
		k.limits = q.limitsOf(key)
	}
	k.bucket = fullBucket(k.limits.Rate, q.now)
	q.byKey.add(k)
	return k
}

// forget removes and recycles k, which must be idle.
func (q *Queue[V, K]) forget(k *KeyQueue[V, K]) {
	if k.isBroken() {
		q.broken--
	}
	k.turnLink.remove()
	k.waitLink.remove()
	q.byKey.remove(k)
	*k = KeyQueue[V, K]{}
	q.spareKeys.keep(k)
}

func (q *Queue[V, K]) allKeyQueues() []*KeyQueue[V, K] {
	if q.byKey == nil {
		return []*KeyQueue[V, K]{&q.single}
	}
	return q.byKey.all()
}

// keyTable finds a KeyQueue by its key. It is an interface because a priority need not be comparable.
type keyTable[V, K any] interface {
	get(key K) *KeyQueue[V, K]
	add(k *KeyQueue[V, K])
	remove(k *KeyQueue[V, K])
	all() []*KeyQueue[V, K]
	len() int

	ownLimits(key K) *ownLimits
	// setOwnLimits removes those of key if own is nil. It returns how many keys have their own.
	setOwnLimits(key K, own *ownLimits) int
	allOwnLimits() iter.Seq[*ownLimits]
}

type hashTable[V any, K comparable] struct {
	queues     map[K]*KeyQueue[V, K]
	limits     map[K]*ownLimits
	peak       int // the most keys that queues has held
	limitsPeak int //nolint:unused // the same for limits, in a method that is called through keyTable
}

func (h *hashTable[V, K]) get(key K) *KeyQueue[V, K] { return h.queues[key] } //nolint:unused // called through keyTable
func (h *hashTable[V, K]) len() int                  { return len(h.queues) } //nolint:unused // called through keyTable

func (h *hashTable[V, K]) add(k *KeyQueue[V, K]) { //nolint:unused // called through keyTable
	h.queues[k.key] = k
	h.peak = max(h.peak, len(h.queues))
}

func (h *hashTable[V, K]) remove(k *KeyQueue[V, K]) { //nolint:unused // called through keyTable
	delete(h.queues, k.key)
	// A map never shrinks by itself.
	n := len(h.queues)
	if h.peak > maxSpares && n < h.peak/8 {
		smaller := make(map[K]*KeyQueue[V, K], n)
		maps.Copy(smaller, h.queues)
		h.queues = smaller
		h.peak = n
	}
}

func (h *hashTable[V, K]) all() []*KeyQueue[V, K] { //nolint:unused // called through keyTable
	queues := make([]*KeyQueue[V, K], 0, len(h.queues))
	for _, k := range h.queues {
		queues = append(queues, k)
	}
	return queues
}

func (h *hashTable[V, K]) ownLimits(key K) *ownLimits { return h.limits[key] } //nolint:unused // called through keyTable

func (h *hashTable[V, K]) allOwnLimits() iter.Seq[*ownLimits] { return maps.Values(h.limits) } //nolint:unused // called through keyTable

func (h *hashTable[V, K]) setOwnLimits(key K, own *ownLimits) int { //nolint:unused // called through keyTable
	if own == nil {
		delete(h.limits, key)
	} else {
		h.limits[key] = own
	}
	h.limitsPeak = max(h.limitsPeak, len(h.limits))
	if h.limitsPeak > maxSpares && len(h.limits) < h.limitsPeak/8 {
		h.limits = maps.Collect(maps.All(h.limits))
		h.limitsPeak = len(h.limits)
	}
	return len(h.limits)
}
