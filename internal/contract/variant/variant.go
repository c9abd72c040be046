package variant

import (
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

// Variant is what the spec of one pool says.
type Variant struct {
	Queue  Queue
	Policy Policy
	Hooks  Hooks

	Eager, CoreTimeout, Crash bool
	NoContext                 bool // the handler takes none
	NoError                   bool // the handler returns none

	// The keys under schedule, set where they differ from the default.
	CatchUp, StopOnFailure, DelayedDrains, PeriodicDrains bool

	// Flow stands for every flow key that the pool can have, but for those below. Their limits
	// do not bind until options make them.
	Flow     bool
	Batch    bool
	Coalesce Coalesce
	ByKey    bool // a scheduled pool's queue is keyed
	// Protected stands for the breakers, queue.max_wait, weight.rate and retry.within, as far as the pool can
	// have them. They turn off some fast paths, so not every flow pool has them.
	Protected bool

	Adaptive     bool
	ByGroup      bool // coalesce.by is the task's Group
	JoinsRunning bool // coalesce.running
}

// Queue is a kind of queue, or a kind of pool that has a queue of its own.
type Queue string

// The queues.
const (
	Array       Queue = "array"
	Linked      Queue = "linked"
	Synchronous Queue = "synchronous"
	Priority    Queue = "priority"
	Keyed       Queue = "keyed"
	Scheduled   Queue = "scheduled"
	ForkJoin    Queue = "forkjoin"
)

// Policy is what a full pool does.
type Policy string

// The policies.
const (
	Block         Policy = "block"
	Abort         Policy = "abort"
	CallerRuns    Policy = "caller-runs"
	Discard       Policy = "discard"
	DiscardOldest Policy = "discard-oldest"
	Custom        Policy = "custom"
)

// Coalesce says which of two merged tasks is kept, if tasks merge.
type Coalesce string

// The ways to merge.
const (
	First  Coalesce = "first"
	Latest Coalesce = "latest"
)

// Hooks says which of a [Probe]'s methods a spec names.
type Hooks int

const (
	// NoHooks names none, so failures are logged.
	NoHooks Hooks = iota
	// OuterHooks names error, drop, terminated and a flow pool's retry, which leave the fast paths in place.
	OuterHooks
	// AllHooks adds before and after, worker state, timings and a [Timeout].
	AllHooks
)

// Timeout is that of the variants with [AllHooks].
const Timeout = 1000 * time.Hour

// LongWait is the queue.max_wait of the variants that have one, which no test reaches.
const LongWait = 100 * Timeout

// BatchWeight is the batch.weight of the variants that have one.
const BatchWeight = 8

// HasBatchWeight reports whether the spec has that key. The other pools with batches bundle their tasks.
func (v Variant) HasBatchWeight() bool { return v.Batch && v.Hooks == AllHooks }

// HasKeys reports whether each key has a line of its own.
func (v Variant) HasKeys() bool { return v.Queue == Keyed || v.ByKey }

// HasWeight reports whether the spec has that key.
func (v Variant) HasWeight() bool {
	return v.Flow && v.Queue != Scheduled && (v.Coalesce == "" || v.Coalesce == First && v.Protected)
}

// HasKeyLimits reports whether options may set the concurrency and the capacity of a key.
func (v Variant) HasKeyLimits() bool { return v.Flow && v.HasKeys() && (v.Coalesce == "" || v.ByGroup) }

// HasMaxWait reports whether the spec has that key.
func (v Variant) HasMaxWait() bool { return v.Protected && v.Queue != Scheduled }

// IsForStress reports whether the pool has a key that binds without any option, and so fits only the stress tests.
func (v Variant) IsForStress() bool { return v.Adaptive || v.ByGroup || v.JoinsRunning }

func (v Variant) String() string {
	name := string(v.Queue) + "," + string(v.Policy) + [...]string{",bare", "", ",hooked"}[v.Hooks]
	for _, option := range []struct {
		name string
		set  bool
	}{
		{"eager", v.Eager}, {"core_timeout", v.CoreTimeout}, {"crash", v.Crash}, {"no_ctx", v.NoContext}, {"no_error", v.NoError},
		{"catch_up", v.CatchUp}, {"stop", v.StopOnFailure}, {"delayed", v.DelayedDrains}, {"periodic", v.PeriodicDrains},
		{"flow", v.Flow}, {"by_key", v.ByKey}, {"batch", v.Batch}, {string(v.Coalesce), v.Coalesce != ""},
		{"by_group", v.ByGroup}, {"running", v.JoinsRunning}, {"adaptive", v.Adaptive}, {"protected", v.Protected},
	} {
		if option.set {
			name += "," + option.name
		}
	}
	return name
}

// Subject is a variant whose pool has been generated.
type Subject struct {
	Variant
	New func(*Probe, []pools.Option) (Pool, error)
}

// Subjects is empty until the pools have been generated.
var Subjects []Subject

// Partial says that some variants were left out, so a test may find no pool that fits it.
var Partial bool

// Register adds a variant to the Subjects.
func Register(v Variant, newPool func(*Probe, []pools.Option) (Pool, error)) {
	Subjects = append(Subjects, Subject{v, newPool})
}
