package flowpool

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
	"github.com/poolgen/poolgen/runtime/poolimpl/integration"
)

// division says into how many parts a rate and its burst are cut. The pool gets one of each.
type division struct{ rate, burst int }

var undivided = division{rate: 1, burst: 1}

func (d division) partOf(r flowqueue.Rate) flowqueue.Rate {
	if !r.IsLimited() {
		return r
	}
	r.Burst = max(r.Burst/int64(d.burst), 1)
	// A longer period is exact, where fewer tokens would have to be rounded.
	if r.Per <= math.MaxInt64/time.Duration(d.rate) {
		r.Per *= time.Duration(d.rate)
	} else {
		r.N = max(r.N/int64(d.rate), 1)
	}
	return r
}

// rateShares has what the queues that feed a pool ask of its rate. The pool's lock guards it.
type rateShares struct {
	poolID    uint64
	divisions map[integration.RateShare]division
}

// smallestPart returns the division that keeps the pool within what every queue allows it.
func (s *rateShares) smallestPart() division {
	smallest := undivided
	for _, d := range s.divisions {
		smallest.rate = max(smallest.rate, d.rate)
		smallest.burst = max(smallest.burst, d.burst)
	}
	return smallest
}

// applyRules gives the queue the pool's limits, with only this pool's part of a shared rate.
func (f *Dispatcher[T, K, R]) applyRules() {
	rules := f.limits.rules(f.base.Limit(), f.base.Capacity)
	rules.Coalesce = f.spec.Coalesce != 0 && f.newGroup == nil
	if f.shares != nil {
		part := f.shares.smallestPart()
		rules.Rate = part.partOf(rules.Rate)
		rules.WeightRate = part.partOf(rules.WeightRate)
	}
	f.queue.SetRules(rules)
}

// rateShare implements integration.RateShare.
type rateShare[T, K, R any] struct {
	flow   *Dispatcher[T, K, R]
	poolID uint64
	runs   uint64 // how many runs had ended at the last call of InUse
}

func (f *Dispatcher[T, K, R]) shareRate() integration.RateShare {
	f.base.Lock()
	defer f.base.Unlock()
	if f.shares == nil {
		f.shares = &rateShares{poolID: rand.Uint64(), divisions: make(map[integration.RateShare]division)}
	}
	return &rateShare[T, K, R]{flow: f, poolID: f.shares.poolID, runs: f.endedRuns()}
}

func (f *Dispatcher[T, K, R]) endedRuns() uint64 { return f.base.Completed + f.retried }

func (s *rateShare[T, K, R]) PoolID() uint64 { return s.poolID }

func (s *rateShare[T, K, R]) Divide(rateParts, burstParts int) {
	s.flow.change(func() {
		s.flow.shares.divisions[s] = division{rate: rateParts, burst: burstParts}
		s.flow.applyRules()
	})
}

func (s *rateShare[T, K, R]) InUse() (inUse bool) {
	f := s.flow
	f.change(func() {
		// At a high rate the bucket may be full at each call, and yet in use between them.
		hasRun := f.endedRuns() != s.runs
		s.runs = f.endedRuns()
		isLimited := f.limits.Rate.forQueue().IsLimited() || f.limits.WeightRate.forQueue().IsLimited()
		inUse = f.queue.IsRefilling() || (hasRun && isLimited)
	})
	return inUse
}

func (s *rateShare[T, K, R]) Release() {
	s.flow.change(func() {
		delete(s.flow.shares.divisions, s)
		s.flow.applyRules()
	})
}
