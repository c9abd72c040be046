package flowqueue

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
)

// exactBucket is a token bucket in rational numbers.
type exactBucket struct {
	rate  Rate
	level *big.Rat
}

func whole(n int64) *big.Rat { return big.NewRat(n, 1) }

func (e *exactBucket) perNanosecond() *big.Rat { return big.NewRat(e.rate.N, int64(e.rate.Per)) }

func (e *exactBucket) add(tokens *big.Rat) {
	if e.level.Add(e.level, tokens).Cmp(whole(e.rate.Burst)) > 0 {
		e.level = whole(e.rate.Burst)
	}
}

func floor(r *big.Rat) *big.Int { return new(big.Int).Div(r.Num(), r.Denom()) }

// change rounds the level down to what the new rate can count.
func (e *exactBucket) change(to Rate) {
	per := big.NewRat(int64(to.Per), 1)
	e.rate, e.level = to, new(big.Rat).SetFrac(floor(e.level.Mul(e.level, per)), per.Num())
	e.add(whole(0))
}

// reaches returns the first nanosecond from now on with that many tokens.
func (e *exactBucket) reaches(tokens int64, now time.Duration) time.Duration {
	excess := new(big.Rat).Sub(e.level, whole(tokens))
	if excess.Sign() >= 0 {
		return now
	}
	at := floor(excess.Quo(excess, e.perNanosecond()))
	if !at.Sub(big.NewInt(int64(now)), at).IsInt64() {
		return instant.Never
	}
	return time.Duration(at.Int64())
}

func TestBucketAgreesWithRationalArithmetic(t *testing.T) {
	for seed := range 5 * *seeds {
		random := rand.New(rand.NewPCG(seed, 0))
		// Of any magnitude from 1 to most, and often at either end.
		upTo := func(most int64) int64 {
			return []int64{1, most, min(1+random.Int64N(9), most), 1 + random.Int64N(most)>>random.IntN(63)}[random.IntN(4)]
		}
		anyRate := func() Rate {
			return Rate{N: upTo(math.MaxInt64 - 1), Burst: upTo(math.MaxInt64), Per: time.Duration(upTo(math.MaxInt64))}
		}
		r, now := anyRate(), time.Duration(0)
		b, exact := fullBucket(r, now), exactBucket{r, whole(r.Burst)}
		for step := range 60 {
			switch n := random.IntN(10); {
			case n < 5 && b.nextToken(r) <= now:
				b.take(r, now)
				exact.add(whole(-1))
			case n < 8:
				elapsed := time.Duration(upTo(int64(instant.Never-now)/8 + 1))
				if next := b.nextToken(r); n < 5 && next < instant.Never/2 {
					elapsed = next - now - time.Duration(random.IntN(2))
				}
				now += elapsed
				exact.add(new(big.Rat).Mul(big.NewRat(int64(elapsed), 1), exact.perNanosecond()))
			case n < 9:
				b.refund(r, now)
				exact.add(whole(1))
			default:
				to := anyRate()
				b.changeRate(r, to, now)
				exact.change(to)
				r = to
			}
			if got, want := max(b.nextToken(r), now), exact.reaches(1, now); got != want {
				t.Fatalf("seed %d, step %d: %+v at %+v has a token at %d, want %d", seed, step, b, r, got, want)
			}
			if got, want := max(b.fullAt(r), now), exact.reaches(r.Burst, now); got != want {
				t.Fatalf("seed %d, step %d: %+v at %+v is full at %d, want %d", seed, step, b, r, got, want)
			}
		}
	}
}

// spend takes every token that b has, up to 1000, and returns how many.
func spend(b *bucket, r Rate, now time.Duration) (tokens int) {
	for ; tokens < 1000 && b.nextToken(r) <= now; tokens++ {
		b.take(r, now)
	}
	return tokens
}

func TestBucketSurplus(t *testing.T) {
	const ms = time.Millisecond
	r := Rate{N: 1000, Per: time.Second, Burst: 2}
	for name, c := range map[string]struct {
		then func(b *bucket) // at 7 ms, after a timer for 1 ms
		at   time.Duration
		want int
	}{
		"passes the burst":          {func(*bucket) {}, 7 * ms, 7},
		"lasts almost 10 ms":        {func(*bucket) {}, 17*ms - 1, 7},
		"lapses after 10 ms":        {func(*bucket) {}, 17 * ms, 2},
		"ends once it is spent":     {func(b *bucket) { spend(b, r, 7*ms) }, 16 * ms, 2},
		"does not add up":           {func(b *bucket) { b.creditLateness(r, 8*ms, 12*ms) }, 12 * ms, 7},
		"is not prolonged":          {func(b *bucket) { b.creditLateness(r, 8*ms, 12*ms) }, 17 * ms, 2},
		"gives way to a larger one": {func(b *bucket) { b.creditLateness(r, 8*ms, 16*ms) }, 25 * ms, 10},
		"takes a refund":            {func(b *bucket) { b.take(r, 7*ms); b.refund(r, 7*ms) }, 7 * ms, 7},
		"outlasts the same rate":    {func(b *bucket) { b.changeRate(r, r, 7*ms) }, 7 * ms, 7},
		"ends with a new rate": {func(b *bucket) {
			b.changeRate(r, Rate{N: 1, Per: time.Hour, Burst: 2}, 7*ms)
		}, 7 * ms, 2},
	} {
		b := fullBucket(r, 0)
		spend(&b, r, 0)
		b.creditLateness(r, ms, 7*ms)
		c.then(&b)
		if got := spend(&b, r, c.at); got != c.want {
			t.Errorf("%s: %d tokens at %v, want %d", name, got, c.at, c.want)
		}
	}
}

func TestBucketSurplusOfTheHighestRateDoesNotOverflow(t *testing.T) {
	r := Rate{N: math.MaxInt - 1, Per: 1, Burst: 1}
	b := fullBucket(r, 0)
	b.take(r, 0)
	b.creditLateness(r, 1, maxLateness)
	b.refund(r, maxLateness)
	if got := spend(&b, r, maxLateness); got != 1000 {
		t.Errorf("%d tokens, want at least 1000", got)
	}
}

func TestBucketIsFullAfterHavingNoLimit(t *testing.T) {
	r := Rate{N: 1, Per: time.Hour, Burst: 3}
	none := Rate{N: math.MaxInt, Per: time.Hour, Burst: 1}
	b := fullBucket(r, 0)
	spend(&b, r, 0)
	b.changeRate(r, none, 0)
	if got := spend(&b, none, 0); got != 1000 {
		t.Errorf("%d tokens without a limit", got)
	}
	b.changeRate(none, r, 0)
	if got := spend(&b, r, 0); got != 3 {
		t.Errorf("%d tokens, want the burst of 3", got)
	}
}
