package flowqueue

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// These steps of a history change the limits of the queue, or of one key.

// features says which of the rules that any shape may have are in a history.
type features struct {
	rated, weighted, budgeted bool
	poolBreaker, keyBreaker   bool
	ownLimits                 bool
}

func (h *history) randomFeatures() (f features) {
	f.rated = h.oneIn(2)
	f.weighted = !h.shape.scheduled && h.oneIn(2)
	f.budgeted = f.weighted && h.oneIn(2)
	f.poolBreaker = h.oneIn(3)
	f.keyBreaker = h.shape.keyed && h.oneIn(3)
	f.ownLimits = h.shape.keyed && h.oneIn(2)
	return f
}

func (f features) hasBreaker() bool { return f.poolBreaker || f.keyBreaker }

func (h *history) randomRate() Rate {
	if !h.rated {
		return Rate{}
	}
	return Rate{N: pick[int64](h, 1, 3, 7, 30, math.MaxInt64), Burst: pick[int64](h, 1, 1, 2, 4), Per: modelPer}
}

func (h *history) randomBreaker() BreakerRule {
	return BreakerRule{Failures: pick(h, 1, 1, 2, 3), Cooldown: time.Duration(pick(h, 1, 2, 5, 20)) * time.Millisecond}
}

func (h *history) randomKeyLimits() KeyLimits {
	limits := KeyLimits{Concurrency: 1, Capacity: math.MaxInt}
	if h.shape.keyed {
		limits.Rate = h.randomRate()
	}
	if h.shape.keyed && !h.shape.coalesce {
		limits.Concurrency = pick(h, 1, 1, 2, math.MaxInt)
		limits.Capacity = pick(h, 1, 2, 4, math.MaxInt)
	}
	return limits
}

func (h *history) randomRules() Rules {
	s := h.shape
	ofKeys := h.randomKeyLimits()
	r := Rules{
		Workers: pick(h, 1, 2, 3, 8), Capacity: pick(h, 1, 2, 4, 12, math.MaxInt), Rate: h.randomRate(),
		KeyConcurrency: ofKeys.Concurrency, KeyCapacity: ofKeys.Capacity, KeyRate: ofKeys.Rate,
		WeightLimit: math.MaxInt64, BatchWeight: math.MaxInt64,
		Coalesce: s.coalesce, JoinsRunning: s.joins, Scheduled: s.scheduled,
	}
	if h.weighted {
		r.WeightLimit = pick[int64](h, 4, 8, 20, math.MaxInt64)
	}
	if h.budgeted {
		r.WeightRate = Rate{N: pick[int64](h, 7, 12, 60, math.MaxInt64), Burst: pick[int64](h, 1, 3, 8), Per: modelPer}
	}
	if h.poolBreaker {
		r.Breaker = h.randomBreaker()
	}
	if h.keyBreaker {
		r.KeyBreaker = h.randomBreaker()
	}
	if s.batches {
		r.BatchSize, r.BatchWait = pick(h, 1, 2, 3, 6, 6), h.span()
		if h.weighted {
			r.BatchWeight = pick[int64](h, 3, 7, math.MaxInt64)
		}
	}
	return r
}

// changeRules changes some of the rules, since a change of all would hide one that is overlooked.
func (h *history) changeRules() {
	r, other := h.m.rules, h.randomRules()
	changes := []func(){
		func() { r = other },
		func() { r.Workers = other.Workers },
		func() { r.Capacity = other.Capacity },
		func() { r.KeyConcurrency = other.KeyConcurrency },
		func() { r.KeyCapacity = other.KeyCapacity },
		func() { r.Rate = other.Rate },
		func() { r.KeyRate = other.KeyRate },
		func() { r.WeightRate = other.WeightRate },
		func() { r.WeightLimit = other.WeightLimit },
		func() { r.Breaker = other.Breaker },
		func() { r.KeyBreaker = other.KeyBreaker },
		func() { r.BatchSize = other.BatchSize },
		func() { r.BatchWait = other.BatchWait },
	}
	pick(h, changes...)()
	r.BatchWeight = h.m.rules.BatchWeight
	h.setRules(r)
}

func (h *history) setRules(r Rules) {
	h.note(fmt.Sprintf("SetRules %+v", r))
	h.q.Advance(h.m.now)
	h.q.SetRules(r)
	h.m.setRules(r)
	for _, j := range slices.Clone(h.m.blocked) {
		if j.weight > r.WeightLimit {
			h.dismiss(j)
		}
	}
}

// setKeyLimits gives a key some limits of its own, or none.
func (h *history) setKeyLimits(key int) {
	var own KeyLimits
	other := h.randomKeyLimits()
	if h.oneIn(2) {
		own.Concurrency = other.Concurrency
	}
	if h.oneIn(2) {
		own.Capacity = other.Capacity
	}
	if h.oneIn(2) {
		own.Rate = other.Rate
	}
	h.note(fmt.Sprintf("SetKeyLimits %+v", own), int64(key))
	h.q.Advance(h.m.now)
	h.q.SetKeyLimits(key, own)
	h.m.setKeyLimits(key, own)
}
