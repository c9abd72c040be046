package flowqueue

import (
	"math"
	"math/bits"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
)

// grace is how late a timer may be without costing throughput, and how long the tokens that
// make up for it last.
const grace = 10 * time.Millisecond

// Rate is N tokens every Per, of which a bucket holds Burst. If N is 0 or math.MaxInt, there is no limit.
type Rate struct {
	N, Burst int
	Per      time.Duration
}

func (r Rate) binds() bool { return r.N > 0 && r.N < math.MaxInt }

// bucket counts in whole numbers, so that no rounding builds up.
type bucket struct {
	tokens int
	part   uint64        // of the next token, in units of 1/Per
	at     time.Duration // when the two were right

	// After a late timer, ceiling stands in for the burst until lapse, or until the bucket is empty.
	ceiling int
	lapse   time.Duration
}

func fullBucket(r Rate, now time.Duration) bucket { return bucket{tokens: r.Burst, at: now} }

func (b *bucket) refill(r Rate, now time.Duration) {
	if b.ceiling > 0 && now >= b.lapse {
		b.ceiling = 0
		b.spill(r.Burst)
	}
	b.accrue(r, now, max(r.Burst, b.ceiling))
}

func (b *bucket) spill(limit int) {
	if b.tokens >= limit {
		b.tokens, b.part = limit, 0
	}
}

func (b *bucket) accrue(r Rate, now time.Duration, limit int) {
	elapsed := now - b.at
	if b.at = max(b.at, now); elapsed <= 0 || b.tokens >= limit {
		return
	}
	hi, lo := bits.Mul64(uint64(elapsed), uint64(r.N))
	lo, carry := bits.Add64(lo, b.part, 0)
	if hi += carry; hi < uint64(r.Per) {
		if whole, part := bits.Div64(hi, lo, uint64(r.Per)); whole < uint64(limit-b.tokens) {
			b.tokens, b.part = b.tokens+int(whole), part
			return
		}
	}
	b.tokens, b.part = limit, 0
}

// forgive lets what accrued from since to now pass the burst. That replaces an earlier surplus
// unless more is left of that, so two never add up and none outlives its lapse.
func (b *bucket) forgive(r Rate, since, now time.Duration) {
	if !r.binds() || max(since, b.at) >= now {
		return
	}
	b.refill(r, since)
	late := *b
	late.spill(r.Burst)
	late.accrue(r, now, math.MaxInt)
	if b.refill(r, now); late.tokens >= b.tokens {
		*b = late
		b.ceiling, b.lapse = b.tokens, instant.Later(now, grace)
	}
}

// take spends a token, which nextToken has promised.
func (b *bucket) take(r Rate, now time.Duration) {
	if r.binds() {
		b.refill(r, now)
		if b.tokens--; b.tokens == 0 {
			b.ceiling = 0
		}
	}
}

func (b *bucket) refund(r Rate, now time.Duration) {
	if !r.binds() {
		return
	}
	b.refill(r, now)
	if limit := max(r.Burst, b.ceiling); b.tokens < limit {
		b.tokens++
		b.spill(limit)
	}
}

// nextToken returns a time from which there is a token.
func (b *bucket) nextToken(r Rate) time.Duration {
	if b.tokens > 0 || !r.binds() {
		return 0
	}
	return b.reaches(r, 1)
}

// fullAt returns a time from which the bucket is full.
func (b *bucket) fullAt(r Rate) time.Duration {
	if b.tokens >= r.Burst || !r.binds() {
		return 0
	}
	return b.reaches(r, r.Burst)
}

// reaches returns when the bucket has more tokens than now.
func (b *bucket) reaches(r Rate, tokens int) time.Duration {
	hi, lo := bits.Mul64(uint64(tokens-b.tokens), uint64(r.Per))
	lo, borrow := bits.Sub64(lo, b.part+1, 0) // with the 1 below, this rounds up
	if hi -= borrow; hi >= uint64(r.N) {
		return instant.Never
	}
	wait, _ := bits.Div64(hi, lo, uint64(r.N))
	return instant.Later(b.at, time.Duration(min(wait, math.MaxInt64-1)+1))
}

// change keeps the tokens, up to the new burst. A bucket that had no limit is full.
func (b *bucket) change(from, to Rate, now time.Duration) {
	switch {
	case from == to:
	case !from.binds() || !to.binds():
		*b = fullBucket(to, now)
	default:
		b.refill(from, now)
		hi, lo := bits.Mul64(b.part, uint64(to.Per))
		b.part, _ = bits.Div64(hi, lo, uint64(from.Per))
		b.ceiling = 0
		b.spill(to.Burst)
	}
}
