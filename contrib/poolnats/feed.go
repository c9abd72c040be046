package poolnats

import (
	"context"
	"math"
	"time"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/ratesplit"
)

// The runtime and this package know each other by the names of the methods here, so that neither
// needs a public name for it.

// feed is the context that asks a pool for a group of one task. Waiting for such a group does
// not keep the pool's batches from filling.
type feed struct {
	context.Context                 // ends if a shutdown finds the task waiting for room
	extracted       context.Context // has the values, if it is set
	attempt         uint64

	batchSize int
	flush     func() (stop func())
	advice    advice // set by the group's Wait
}

func (f *feed) PoolgenDelivery() int { return int(min(f.attempt, math.MaxInt32)) }

func (f *feed) PoolgenBatches(size int, flush func() (stop func())) {
	f.batchSize, f.flush = size, flush
}

func (f *feed) Value(key any) any {
	if f.extracted != nil {
		if value := f.extracted.Value(key); value != nil {
			return value
		}
	}
	return f.Context.Value(key)
}

// probe is the context that asks a pool for what the queue must know before it feeds it.
type probe struct {
	feed
	keyed bool
	rate  ratesplit.Share // nil unless the pool's spec has a rate
}

func (p *probe) PoolgenKeyed()                    { p.keyed = true }
func (p *probe) PoolgenRate(rate ratesplit.Share) { p.rate = rate }

// advice is what pools.Permanent or pools.RetryAfter says of a failure.
type advice struct {
	permanent bool
	hasDelay  bool
	delay     time.Duration
}

// maxDelay keeps the server, which adds the delay to the time, from overflowing.
const maxDelay = 100 * 365 * 24 * time.Hour

func (f *feed) PoolgenPermanent() { f.advice.permanent = true }

func (f *feed) PoolgenRetryAfter(delay time.Duration) {
	f.advice.hasDelay, f.advice.delay = true, min(delay, maxDelay)
}
