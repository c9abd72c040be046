//go:build withpools

package contract

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

// floodOption is an option of a flood, with what its checks need to know of it. A field is zero unless the option sets it.
type floodOption struct {
	option         pools.Option
	maxWait        time.Duration
	cooldown       time.Duration
	keyConcurrency int
	keyBurst       int // pools.Unbounded if there is no rate
}

func upTo(random *rand.Rand, most int) int { return 1 + random.IntN(most) }

func upToOrUnbounded(random *rand.Rand, most int) int {
	if random.IntN(4) == 0 {
		return pools.Unbounded
	}
	return upTo(random, most)
}

// limits returns every option that the pool takes.
func (f *flood) limits(random *rand.Rand) (options []floodOption) {
	backoff := ticks(random)
	unchecked := append(fixed(upTo(random, stormMaxWorkers), upTo(random, floodCapacity)).options(f.Variant),
		pools.WithKeepAlive(ticks(random)),
		pools.WithRetry(upToOrUnbounded(random, 4), backoff, backoff+ticks(random)),
		pools.WithRate(upToOrUnbounded(random, 8), ms, upTo(random, 4)))
	if f.HasWeight() {
		unchecked = append(unchecked, pools.WithWeightLimit(int64(upTo(random, floodWeightLimit))))
	}
	if f.HasWeight() && f.Protected {
		unchecked = append(unchecked, pools.WithWeightRate(int64(upToOrUnbounded(random, 12)), ms, int64(upTo(random, 12))))
	}
	if f.Batch {
		unchecked = append(unchecked, pools.WithBatch(upTo(random, floodBatch), ticks(random)))
	}
	if f.Adaptive {
		unchecked = append(unchecked, pools.WithLatencyTarget(ticks(random)/4))
	}
	for _, option := range unchecked {
		options = append(options, floodOption{option: option})
	}
	return slices.Concat(options, f.keyLimits(random), f.protectingLimits(random))
}

// keyLimits returns the options that ConfigureKey takes too.
func (f *flood) keyLimits(random *rand.Rand) (options []floodOption) {
	if f.HasKeys() {
		n, burst := upToOrUnbounded(random, 3), upTo(random, 3)
		rate := floodOption{option: pools.WithKeyRate(n, ms, burst), keyBurst: burst}
		if n == pools.Unbounded {
			rate.keyBurst = pools.Unbounded
		}
		options = append(options, rate)
	}
	if f.HasKeyLimits() {
		concurrency := upTo(random, f.concurrency)
		options = append(options,
			floodOption{option: pools.WithKeyConcurrency(concurrency), keyConcurrency: concurrency},
			floodOption{option: pools.WithKeyCapacity(upToOrUnbounded(random, 4))})
	}
	return options
}

// protectingLimits returns the options for the breakers and queue.max_wait.
func (f *flood) protectingLimits(random *rand.Rand) (options []floodOption) {
	if f.Protected {
		cooldown := ms + ticks(random)
		options = append(options, floodOption{option: pools.WithBreaker(upTo(random, 4), cooldown), cooldown: cooldown})
	}
	if f.HasMaxWait() {
		maxWait := variant.LongWait
		if f.protections.sheds && random.IntN(4) > 0 {
			maxWait = time.Duration(4+random.IntN(12)) * ms // which is above any wait of a batch
		}
		options = append(options, floodOption{option: pools.WithMaxWait(maxWait), maxWait: maxWait})
	}
	return options
}

func halfOf(random *rand.Rand, options []floodOption) []floodOption {
	return slices.DeleteFunc(options, func(floodOption) bool { return random.IntN(2) == 0 })
}

func (f *flood) configure(random *rand.Rand) {
	f.configuring.Lock()
	defer f.configuring.Unlock()
	f.noteLimit(f.Stats().Max)
	if err := f.Configure(f.noteOptions(halfOf(random, f.limits(random)))...); err != nil {
		f.t.Error(err)
	}
}

func (f *flood) configureKey(random *rand.Rand, key int) {
	f.configuring.Lock()
	defer f.configuring.Unlock()
	if err := f.ConfigureKey(key, f.noteKeyOptions(key, halfOf(random, f.keyLimits(random)))...); err != nil {
		f.t.Error(err)
	}
}
