package flowqueue

import (
	"math"
	"math/bits"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
)

// maxLateness is how late a timer may be without costing throughput. It is also how long the
// extra tokens that make up for a late timer last.
const maxLateness = 10 * time.Millisecond

// Rate is N tokens every Per, of which a bucket holds Burst. If N is 0 or math.MaxInt64, there is no limit.
type Rate struct {
	N, Burst int64
	Per      time.Duration
}

// IsLimited reports whether r is a limit at all.
func (r Rate) IsLimited() bool { return r.N > 0 && r.N < math.MaxInt64 }

// bucket is a token bucket. It counts in whole numbers, so that no rounding error builds up, and
// multiplies in 128 bits, so that nothing overflows.
type bucket struct {
	tokens   int64         // negative only in a bucket that is in debt
	fraction uint64        // of the next token, in units of 1/Per
	updated  time.Duration // the time at which tokens and fraction were right

	// After a late timer the bucket may hold raisedBurst tokens, until raisedUntil or until it
	// is empty. Otherwise raisedBurst is 0.
	raisedBurst int64
	raisedUntil time.Duration
}

// fullBucket returns a new bucket. Without a limit it has the most tokens, and none is ever taken.
func fullBucket(r Rate, now time.Duration) bucket {
	if !r.IsLimited() {
		return bucket{tokens: math.MaxInt64}
	}
	return bucket{tokens: r.Burst, updated: now}
}

// refill brings the bucket up to date.
func (b *bucket) refill(r Rate, now time.Duration) {
	if b.raisedBurst > 0 && now >= b.raisedUntil {
		b.raisedBurst = 0
		b.capAt(r.Burst)
	}
	b.accrue(r, now, max(r.Burst, b.raisedBurst))
}

// capAt discards the tokens beyond limit.
func (b *bucket) capAt(limit int64) {
	if b.tokens >= limit {
		b.tokens, b.fraction = limit, 0
	}
}

// accrue adds the tokens that have been earned since the last update, up to limit in all.
func (b *bucket) accrue(r Rate, now time.Duration, limit int64) {
	elapsed := now - b.updated
	b.updated = max(b.updated, now)
	if elapsed <= 0 || b.tokens >= limit {
		return
	}
	// The tokens earned are (elapsed*N + fraction) / Per.
	hi, lo := bits.Mul64(uint64(elapsed), uint64(r.N))
	lo, carry := bits.Add64(lo, b.fraction, 0)
	hi += carry
	if hi < uint64(r.Per) { // otherwise the quotient exceeds 64 bits, and so any limit
		earned, fraction := bits.Div64(hi, lo, uint64(r.Per))
		if earned < uint64(limit-b.tokens) {
			b.tokens += int64(earned)
			b.fraction = fraction
			return
		}
	}
	b.tokens, b.fraction = limit, 0
}

// creditLateness makes up for a timer that was late from since to now, by letting the tokens of
// that time exceed the burst. This surplus replaces an earlier one, unless more is left of the
// earlier. So two never add up, and none lasts longer than maxLateness.
func (b *bucket) creditLateness(r Rate, since, now time.Duration) {
	if !r.IsLimited() || max(since, b.updated) >= now {
		return
	}
	b.refill(r, since)
	credited := *b
	credited.capAt(r.Burst)
	credited.accrue(r, now, math.MaxInt64)
	b.refill(r, now)
	if credited.tokens >= b.tokens {
		*b = credited
		b.raisedBurst = b.tokens
		b.raisedUntil = instant.Later(now, maxLateness)
	}
}

// take spends a token. r must be limited, and the caller has learnt from nextToken that there is one.
func (b *bucket) take(r Rate, now time.Duration) {
	b.refill(r, now)
	b.tokens--
	if b.tokens == 0 {
		b.raisedBurst = 0
	}
}

// refund gives a token back, unless the bucket is full.
func (b *bucket) refund(r Rate, now time.Duration) {
	if !r.IsLimited() {
		return
	}
	b.refill(r, now)
	limit := max(r.Burst, b.raisedBurst)
	if b.tokens < limit {
		b.tokens++
		b.capAt(limit)
	}
}

// spend takes an amount, which may put the bucket in debt. A negative one is given back, up to the burst.
func (b *bucket) spend(r Rate, now time.Duration, amount int64) {
	if !r.IsLimited() {
		return
	}
	b.refill(r, now)
	left := b.tokens - amount
	switch {
	case amount > 0 && left > b.tokens: // The subtraction has overflowed.
		left = math.MinInt64
	case amount < 0 && left < b.tokens:
		left = math.MaxInt64
	}
	b.tokens = left
	b.capAt(r.Burst)
}

// outOfDebtAt returns a time from which the bucket is not in debt.
func (b *bucket) outOfDebtAt(r Rate) time.Duration {
	if b.tokens >= 0 {
		return 0
	}
	return b.timeToReach(r, 0)
}

// nextToken returns a time from which there is a token.
func (b *bucket) nextToken(r Rate) time.Duration {
	if b.tokens > 0 {
		return 0
	}
	return b.timeToReach(r, 1)
}

// fullAt returns a time from which the bucket is full.
func (b *bucket) fullAt(r Rate) time.Duration {
	if b.tokens >= r.Burst {
		return 0
	}
	return b.timeToReach(r, r.Burst)
}

// timeToReach returns when the bucket will hold the given number of tokens, which must be more than it has.
func (b *bucket) timeToReach(r Rate, tokens int64) time.Duration {
	// The wait is (missing*Per - fraction) / N, rounded up: that is, (x-1)/N + 1.
	missing := tokens - b.tokens
	hi, lo := bits.Mul64(uint64(missing), uint64(r.Per))
	lo, borrow := bits.Sub64(lo, b.fraction+1, 0)
	hi -= borrow
	if hi >= uint64(r.N) {
		return instant.Never // the quotient exceeds 64 bits
	}
	wait, _ := bits.Div64(hi, lo, uint64(r.N))
	wait = min(wait, math.MaxInt64-1) + 1
	return instant.Later(b.updated, time.Duration(wait))
}

// changeRate keeps the tokens, up to the new burst. A bucket that had no limit starts full.
func (b *bucket) changeRate(from, to Rate, now time.Duration) {
	if !from.IsLimited() || !to.IsLimited() {
		*b = fullBucket(to, now)
		return
	}
	if from == to {
		return
	}
	b.refill(from, now)
	// The unit of the fraction depends on Per.
	hi, lo := bits.Mul64(b.fraction, uint64(to.Per))
	b.fraction, _ = bits.Div64(hi, lo, uint64(from.Per))
	b.raisedBurst = 0
	b.capAt(to.Burst)
}
