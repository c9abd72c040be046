package contract

import (
	"fmt"
	"slices"
	"strings"

	"github.com/poolgen/poolgen/internal/contract/suite"
)

var (
	queues   = []suite.Queue{suite.Array, suite.Linked, suite.Synchronous, suite.Priority, suite.Keyed}
	policies = []suite.Policy{suite.Block, suite.Abort, suite.CallerRuns, suite.Discard, suite.DiscardOldest, suite.Custom}
)

// variants has every queue under every policy, and the other options wherever they
// meet a queue or a policy in the engine.
func variants() []suite.Variant {
	var all []suite.Variant
	for _, queue := range queues {
		for _, policy := range policies {
			v := suite.Variant{Queue: queue, Policy: policy, Hooks: suite.OuterHooks}
			if policy == suite.CallerRuns && queue == suite.Keyed || policy == suite.DiscardOldest && queue != suite.Array && queue != suite.Linked {
				continue
			}
			all = append(all, v)
			if policy == suite.Block || policy == suite.CallerRuns {
				v.Hooks, v.Eager = suite.AllHooks, true
				all = append(all, v)
			}
		}
		all = append(all,
			suite.Variant{Queue: queue, Policy: suite.Block, Eager: true},
			suite.Variant{Queue: queue, Policy: suite.Abort, Hooks: suite.OuterHooks, CoreTimeout: true})
	}
	return append(all,
		suite.Variant{Queue: suite.Array, Policy: suite.Block, Eager: true, NoContext: true},
		suite.Variant{Queue: suite.Array, Policy: suite.Block, Crash: true},
		suite.Variant{Queue: suite.Array, Policy: suite.CallerRuns, Hooks: suite.AllHooks, Crash: true},

		suite.Variant{Queue: suite.Scheduled, Policy: suite.Block},
		suite.Variant{Queue: suite.Scheduled, Policy: suite.Block, Crash: true},
		suite.Variant{Queue: suite.Scheduled, Policy: suite.Block, NoContext: true, PeriodicDrains: true},
		suite.Variant{Queue: suite.Scheduled, Policy: suite.Block, Hooks: suite.AllHooks, DelayedDrains: true, StopOnFailure: true},
		suite.Variant{Queue: suite.Scheduled, Policy: suite.Abort, Hooks: suite.OuterHooks, CoreTimeout: true},
		suite.Variant{Queue: suite.Scheduled, Policy: suite.Block, Hooks: suite.OuterHooks, CatchUp: true, DelayedDrains: true, PeriodicDrains: true},

		suite.Variant{Queue: suite.ForkJoin, Policy: suite.Block},
		suite.Variant{Queue: suite.ForkJoin, Policy: suite.Block, Crash: true},
		suite.Variant{Queue: suite.ForkJoin, Policy: suite.Block, Hooks: suite.OuterHooks, NoError: true},
		suite.Variant{Queue: suite.ForkJoin, Policy: suite.Block, Hooks: suite.AllHooks},
		suite.Variant{Queue: suite.ForkJoin, Policy: suite.Abort, Hooks: suite.OuterHooks},

		// Without hooks, what these options lose is left for Close to count.
		suite.Variant{Queue: suite.Linked, Policy: suite.CallerRuns},
		suite.Variant{Queue: suite.Linked, Policy: suite.DiscardOldest},
		suite.Variant{Queue: suite.Scheduled, Policy: suite.Block, StopOnFailure: true})
}

// flowVariants are few, since one queue serves them all: each queue, policy and option occurs once.
// Those that batch or merge their tasks take only the flow stress.
func flowVariants() []suite.Variant {
	all := []suite.Variant{
		{Queue: suite.Array, Policy: suite.Block, Hooks: suite.OuterHooks},
		{Queue: suite.Array, Policy: suite.Block, Crash: true},
		{Queue: suite.Linked, Policy: suite.Abort, Hooks: suite.OuterHooks, CoreTimeout: true},
		{Queue: suite.Priority, Policy: suite.Discard, Hooks: suite.OuterHooks},
		{Queue: suite.Keyed, Policy: suite.Block, NoContext: true},
		{Queue: suite.Keyed, Policy: suite.Block, Hooks: suite.AllHooks},
		{Queue: suite.Keyed, Policy: suite.Custom, Hooks: suite.OuterHooks},
		{Queue: suite.Scheduled, Policy: suite.Block, Hooks: suite.OuterHooks, CatchUp: true, DelayedDrains: true, PeriodicDrains: true},
		{Queue: suite.Scheduled, Policy: suite.Block, Hooks: suite.AllHooks, ByKey: true, StopOnFailure: true},

		{Queue: suite.Array, Policy: suite.Abort, Hooks: suite.OuterHooks, Batch: true},
		{Queue: suite.Keyed, Policy: suite.Block, Hooks: suite.OuterHooks, Batch: true},
		{Queue: suite.Keyed, Policy: suite.Block, Hooks: suite.AllHooks, Batch: true},
		{Queue: suite.Keyed, Policy: suite.Block, Hooks: suite.OuterHooks, Coalesce: suite.Latest},
		{Queue: suite.Scheduled, Policy: suite.Block, Hooks: suite.OuterHooks, ByKey: true, Coalesce: suite.First, DelayedDrains: true},

		// Without hooks, only Close tells of a loss.
		{Queue: suite.Scheduled, Policy: suite.Block},
		{Queue: suite.Array, Policy: suite.Block, Batch: true},
		{Queue: suite.Scheduled, Policy: suite.Block, ByKey: true, Coalesce: suite.Latest},
	}
	for i := range all {
		all[i].Flow = true
	}
	return all
}

// flowKeys returns those of a flow variant.
func flowKeys(v suite.Variant) []string {
	const ample = "rate: {limit: 1000000/s, burst: 1000000}"
	keys := []string{"retry: 1", ample, "pause: true"}
	if v.HasKeys() {
		keys = append(keys, "per_key: {"+ample+"}")
	}
	if v.HasWeight() {
		keys = append(keys, "weight: {by: Task.Weight}")
	}
	if v.Batch {
		keys = append(keys, choose(v.HasBatchWeight(), fmt.Sprintf("batch: {size: 1, weight: %d}", suite.BatchWeight), "batch: 1"))
	}
	if v.Coalesce != "" {
		keys = append(keys, "coalesce: "+string(v.Coalesce))
	}
	return keys
}

// poolSpec returns the keys of a variant's pool.
func poolSpec(name string, v suite.Variant) []string {
	keys := []string{"task: Task", "result: int", "policy: " + string(v.Policy), "handler: " + choose(v.NoContext, "Task.RunAlone", "Task.Run")}

	workers := []string{"core: 1", "max: 1", "grow: " + choose(v.Eager, "eager", "when-full")}
	if v.CoreTimeout {
		workers = append(workers, "core_timeout: true")
	}
	switch v.Queue {
	case suite.Priority, suite.Keyed:
		keys = append(keys, fmt.Sprintf("queue: {kind: %s, by: Task.By}", v.Queue))
	case suite.Scheduled:
		workers = slices.Delete(workers, 2, 3)
		keys = append(keys, "kind: scheduled", fmt.Sprintf("schedule: {missed: %s, on_failure: %s, delayed_after_shutdown: %s, periodic_after_shutdown: %s}",
			choose(v.CatchUp, "catch-up", "skip"), choose(v.StopOnFailure, "stop", "continue"),
			choose(v.DelayedDrains, "run", "cancel"), choose(v.PeriodicDrains, "run", "cancel")))
	case suite.ForkJoin:
		keys = append(keys, "kind: forkjoin")
	default:
		keys = append(keys, "queue: "+string(v.Queue))
	}

	if v.ByKey {
		keys = append(keys, "queue: {kind: keyed, by: Task.By}")
	}
	if v.Flow {
		keys, workers = append(keys, flowKeys(v)...), slices.DeleteFunc(workers, func(key string) bool { return strings.HasPrefix(key, "grow") })
	}

	var hooks []string
	if v.Hooks >= suite.OuterHooks {
		hooks = append(hooks, "error: (*Probe).Error", "drop: (*Probe).Drop", "terminated: (*Probe).Terminated")
		if v.Flow {
			hooks = append(hooks, "retry: (*Probe).Retry")
		}
	}
	if v.Policy == suite.Custom {
		hooks = append(hooks, "reject: (*Probe).Reject")
	}
	if v.Hooks == suite.AllHooks {
		hooks = append(hooks, "before: (*Probe).Before", "after: (*Probe).After")
		workers = append(workers, `state: "*Conn"`, "start: (*Probe).Start", "stop: (*Probe).Stop", "lock_os_thread: true")
		keys[3] = "handler: (*Conn).Run"
		keys = append(keys, "timeout: "+suite.Timeout.String(), "timings: true")
	}
	if v.Batch {
		keys[3] = "handler: " + choose(v.Hooks == suite.AllHooks, "(*Conn).RunBatch", "RunBatch")
	}
	if hooks != nil {
		keys = append(keys, "hooks: {"+strings.Join(hooks, ", ")+"}")
	}
	if v.Crash {
		keys = append(keys, "panic: crash")
	}
	if v.Queue == suite.ForkJoin {
		keys[3], workers = "handler: run"+name, workers[:2]
	}
	return append(keys, "workers: {"+strings.Join(workers, ", ")+"}")
}

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

// sources returns the spec of the chosen variants, and the Go file that registers their pools.
func sources(chosen func(index int, name string) bool) (spec, registry string) {
	spec = "pools:\n"
	var entries, handlers string
	partial := false
	for i, v := range slices.Concat(variants(), flowVariants()) {
		if !chosen(i, v.String()) {
			partial = true
			continue
		}
		name := fmt.Sprint("V", i)
		spec += "  " + name + ":\n    " + strings.Join(poolSpec(name, v), "\n    ") + "\n"
		if v.Queue == suite.ForkJoin {
			handlers += fmt.Sprintf("\nfunc run%s(s *%[1]sScope, t Task) %s { return %s(s, t) }\n",
				name, choose(v.NoError, "int", "(int, error)"), choose(v.NoError, "ComputeSurely", "Compute"))
		}
		receiver := ""
		if v.Hooks != suite.NoHooks {
			receiver = "probe, "
		}
		entries += fmt.Sprintf("\tRegister(%s, func(probe *Probe, opts []pools.Option) (Pool, error) {\n\t\treturn Adapt(New%sPool(%sopts...))\n\t})\n",
			strings.TrimPrefix(fmt.Sprintf("%#v", v), "suite."), name, receiver)
	}
	entries += fmt.Sprintf("\tPartial = %v\n", partial)
	return spec, "package suite\n\nimport \"github.com/poolgen/poolgen/runtime/pools\"\n\nfunc init() {\n" + entries + "}\n" + handlers
}
