package variant

import "slices"

// All returns every variant.
func All() []Variant { return slices.Concat(plainVariants(), flowVariants()) }

var (
	queues   = []Queue{Array, Linked, Synchronous, Priority, Keyed}
	policies = []Policy{Block, Abort, CallerRuns, Discard, DiscardOldest, Custom}
)

// plainVariants has every queue under every policy, and the other options wherever they
// meet a queue or a policy in the engine.
func plainVariants() []Variant {
	var all []Variant
	for _, queue := range queues {
		for _, policy := range policies {
			v := Variant{Queue: queue, Policy: policy, Hooks: OuterHooks}
			if policy == CallerRuns && queue == Keyed || policy == DiscardOldest && queue != Array && queue != Linked {
				continue
			}
			all = append(all, v)
			if policy == Block || policy == CallerRuns {
				v.Hooks, v.Eager = AllHooks, true
				all = append(all, v)
			}
		}
		all = append(all,
			Variant{Queue: queue, Policy: Block, Eager: true},
			Variant{Queue: queue, Policy: Abort, Hooks: OuterHooks, CoreTimeout: true})
	}
	return append(all,
		Variant{Queue: Array, Policy: Block, Eager: true, NoContext: true},
		Variant{Queue: Array, Policy: Block, Crash: true},
		Variant{Queue: Array, Policy: CallerRuns, Hooks: AllHooks, Crash: true},

		Variant{Queue: Scheduled, Policy: Block},
		Variant{Queue: Scheduled, Policy: Block, Crash: true},
		Variant{Queue: Scheduled, Policy: Block, NoContext: true, PeriodicDrains: true},
		Variant{Queue: Scheduled, Policy: Block, Hooks: AllHooks, DelayedDrains: true, StopOnFailure: true},
		Variant{Queue: Scheduled, Policy: Abort, Hooks: OuterHooks, CoreTimeout: true},
		Variant{Queue: Scheduled, Policy: Block, Hooks: OuterHooks, CatchUp: true, DelayedDrains: true, PeriodicDrains: true},

		Variant{Queue: ForkJoin, Policy: Block},
		Variant{Queue: ForkJoin, Policy: Block, Crash: true},
		Variant{Queue: ForkJoin, Policy: Block, Hooks: OuterHooks, NoError: true},
		Variant{Queue: ForkJoin, Policy: Block, Hooks: AllHooks},
		Variant{Queue: ForkJoin, Policy: Abort, Hooks: OuterHooks},

		// Without hooks, what these options lose is left for Close to count.
		Variant{Queue: Linked, Policy: CallerRuns},
		Variant{Queue: Linked, Policy: DiscardOldest},
		Variant{Queue: Scheduled, Policy: Block, StopOnFailure: true})
}

// flowVariants are few, since one queue serves them all: each queue, policy and option occurs once.
// Those that batch or merge their tasks take only the flow stress.
func flowVariants() []Variant {
	all := []Variant{
		{Queue: Array, Policy: Block, Hooks: OuterHooks},
		{Queue: Array, Policy: Block, Crash: true},
		{Queue: Linked, Policy: Abort, Hooks: OuterHooks, CoreTimeout: true, Protected: true},
		{Queue: Priority, Policy: Discard, Hooks: OuterHooks, Protected: true},
		{Queue: Keyed, Policy: Block, NoContext: true},
		{Queue: Keyed, Policy: Block, Hooks: AllHooks, Protected: true},
		{Queue: Keyed, Policy: Custom, Hooks: OuterHooks},
		{Queue: Scheduled, Policy: Block, Hooks: OuterHooks, CatchUp: true, DelayedDrains: true, PeriodicDrains: true},
		{Queue: Scheduled, Policy: Block, Hooks: AllHooks, ByKey: true, StopOnFailure: true, Protected: true},

		{Queue: Array, Policy: Abort, Hooks: OuterHooks, Batch: true},
		{Queue: Keyed, Policy: Block, Hooks: OuterHooks, Batch: true},
		{Queue: Keyed, Policy: Block, Hooks: AllHooks, Batch: true, Protected: true},
		{Queue: Keyed, Policy: Block, Hooks: OuterHooks, Coalesce: Latest},
		{Queue: Scheduled, Policy: Block, Hooks: OuterHooks, ByKey: true, Coalesce: First, DelayedDrains: true},

		// Without hooks, only Close tells of a loss.
		{Queue: Scheduled, Policy: Block},
		{Queue: Array, Policy: Block, Batch: true},
		{Queue: Scheduled, Policy: Block, ByKey: true, Coalesce: Latest},

		// Only the stress tests take these. The first has all the keys that can go together.
		{Queue: Keyed, Policy: Block, Hooks: AllHooks, Batch: true, Coalesce: First, ByGroup: true, JoinsRunning: true, Adaptive: true, Protected: true},
		{Queue: Array, Policy: Block, Hooks: OuterHooks, Coalesce: First, ByGroup: true, JoinsRunning: true, Adaptive: true, Protected: true},
		{Queue: Keyed, Policy: Block, Hooks: OuterHooks, Coalesce: First, JoinsRunning: true, Protected: true},
		{Queue: Linked, Policy: Block, Hooks: OuterHooks, Batch: true, Coalesce: Latest, ByGroup: true, Protected: true},
	}
	for i := range all {
		all[i].Flow = true
	}
	return all
}
