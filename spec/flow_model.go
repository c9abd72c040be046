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
}

// Coalesce says which of two merged tasks is kept.
type Coalesce string

// The values of the key coalesce.
const (
	First  Coalesce = "first"
	Latest Coalesce = "latest"
)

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
}
