package flowqueue

import (
	"cmp"
)

// KeyLimits are the limits that apply to one key.
type KeyLimits struct {
	Concurrency, Capacity int
	Rate                  Rate
}

// ownLimits is what SetKeyLimits has given a key. It outlives the key's KeyQueue.
type ownLimits struct {
	asked     KeyLimits // a zero field follows the rules
	effective KeyLimits
}

func (o *ownLimits) fillFrom(common KeyLimits) {
	o.effective = KeyLimits{
		Concurrency: cmp.Or(o.asked.Concurrency, common.Concurrency),
		Capacity:    cmp.Or(o.asked.Capacity, common.Capacity),
		Rate:        cmp.Or(o.asked.Rate, common.Rate),
	}
}

// limitsOf returns the limits for the KeyQueue of key.
func (q *Queue[V, K]) limitsOf(key K) *KeyLimits {
	if own := q.byKey.ownLimits(key); own != nil {
		return &own.effective
	}
	return &q.commonLimits
}

// SetKeyLimits gives a key limits of its own, in place of any earlier ones. A zero field follows the
// rules. The queue must have keys. Call Advance first.
func (q *Queue[V, K]) SetKeyLimits(key K, limits KeyLimits) {
	k := q.findOrAddKey(key)
	oldRate := k.limits.Rate
	wasForgettable := q.isForgettable(k)
	var own *ownLimits
	if limits != (KeyLimits{}) {
		own = &ownLimits{asked: limits}
		own.fillFrom(q.commonLimits)
	}
	q.keysWithOwnLimits = q.byKey.setOwnLimits(key, own)
	k.limits = q.limitsOf(key)
	if wasForgettable {
		k.bucket = fullBucket(k.limits.Rate, q.now) // as if it had been forgotten
	} else {
		k.bucket.changeRate(oldRate, k.limits.Rate, q.now)
	}
	q.forgetAlarm()
	q.reindexWithNewLimits(k)
}

// applyKeyRules gives every key the limits that follow from the present rules.
func (q *Queue[V, K]) applyKeyRules() {
	keys := q.allKeyQueues()
	oldRates := make([]Rate, len(keys))
	q.single.limits = &q.commonLimits
	for i, k := range keys {
		oldRates[i] = k.limits.Rate
	}
	q.commonLimits = KeyLimits{Concurrency: q.rules.KeyConcurrency, Capacity: q.rules.KeyCapacity, Rate: q.rules.KeyRate}
	if q.byKey != nil {
		for own := range q.byKey.allOwnLimits() {
			own.fillFrom(q.commonLimits)
		}
	}
	for i, k := range keys {
		k.bucket.changeRate(oldRates[i], k.limits.Rate, q.now)
		q.reindexWithNewLimits(k)
	}
}
