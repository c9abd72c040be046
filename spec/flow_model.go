package spec

import "time"

// Flow holds the flow keys. The zero value of each field is an absent key.
type Flow struct {
	Retry    Retry
	Rate     Rate
	PerKey   PerKey
	Coalesce Coalesce
	Batch    Batch
	Weight   Weight
	Pause    bool
	Breaker  Breaker
	Adaptive Adaptive
	MaxWait  time.Duration // queue.max_wait
}

// IsFlow reports whether the pool has a flow key, or is both scheduled and keyed.
func (p *Pool) IsFlow() bool {
	return p.Flow != Flow{} || p.Kind == Scheduled && p.Queue.Kind == Keyed
}

// Retry is the key retry.
type Retry struct {
	Attempts            Size // runs in all, or Unbounded
	Backoff, MaxBackoff time.Duration
	Jitter              float64
	Within              time.Duration // 0 for no limit
}

// Rate is a token bucket that gains N tokens every Per, and holds up to Burst.
type Rate struct {
	N, Burst int
	Per      time.Duration
}

// PerKey is the key per_key.
type PerKey struct {
	Concurrency, Capacity Size // either may be Unbounded
	Rate                  Rate
	Breaker               Breaker
}

// Breaker is the key breaker, of a pool or under per_key.
type Breaker struct {
	Failures int
	Cooldown time.Duration
}

// Adaptive is the key workers.adaptive.
type Adaptive struct {
	Min     int           // at least 1
	Latency time.Duration // 0 for no target
}

// Adapts reports whether the pool has workers.adaptive.
func (p *Pool) Adapts() bool { return p.Flow.Adaptive.Min > 0 }

// Coalesce is the key coalesce.
type Coalesce struct {
	Keep    Keep
	By      Text // absent if tasks merge by their key or, in a pool without keys, by the task itself
	Running bool
}

// Keep says which of two merged tasks is kept.
type Keep string

// The values of the key coalesce.keep.
const (
	First  Keep = "first"
	Latest Keep = "latest"
)

// Coalesces reports whether the pool has the key coalesce.
func (p *Pool) Coalesces() bool { return p.Flow.Coalesce.Keep != "" }

// MergesByKeyAlone reports whether any two tasks of one key merge, so that a key has
// at most one task waiting.
func (p *Pool) MergesByKeyAlone() bool {
	return p.Coalesces() && p.Queue.Kind == Keyed && !p.Flow.Coalesce.By.IsSet()
}

// HasMergeKey reports whether tasks merge by a value other than the queue's key: what
// coalesce.by gives, or else the task itself.
func (p *Pool) HasMergeKey() bool { return p.Coalesces() && !p.MergesByKeyAlone() }

// Batch is the key batch.
type Batch struct {
	Size   Size
	Wait   time.Duration
	Weight Size // Unbounded unless the spec has it
}

// Weight is the key weight.
type Weight struct {
	By    Text
	Limit Size // may be Unbounded
	Rate  WeightRate
}

// WeightRate is a Rate in units of weight.
type WeightRate struct {
	N, Burst Size
	Per      time.Duration
}
