// Package suite is the contract's tests and the user's side of the pools that they
// run on. Package contract generates those pools and runs it.
package suite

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

	// Released marks a frozen pool from the first release, which has nothing that was added since.
	Released bool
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

// Hooks says which of a [Probe]'s methods a spec names.
type Hooks int

const (
	// NoHooks names none, so failures are logged.
	NoHooks Hooks = iota
	// OuterHooks names error, drop and terminated, which leave the fast paths in place.
	OuterHooks
	// AllHooks adds before and after, worker state, timings and a [Timeout].
	AllHooks
)

// Timeout is that of the variants with [AllHooks].
const Timeout = 1000 * time.Hour

func (v Variant) String() string {
	name := string(v.Queue) + "," + string(v.Policy) + [...]string{",bare", "", ",hooked"}[v.Hooks]
	for _, option := range []struct {
		name string
		set  bool
	}{
		{"eager", v.Eager}, {"core_timeout", v.CoreTimeout}, {"crash", v.Crash}, {"no_ctx", v.NoContext}, {"no_error", v.NoError},
		{"catch_up", v.CatchUp}, {"stop", v.StopOnFailure}, {"delayed", v.DelayedDrains}, {"periodic", v.PeriodicDrains},
		{"released", v.Released},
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

// Register adds a variant to the Subjects.
func Register(v Variant, newPool func(*Probe, []pools.Option) (Pool, error)) {
	Subjects = append(Subjects, Subject{v, newPool})
}
