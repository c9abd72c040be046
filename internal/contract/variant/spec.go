package variant

import (
	"fmt"
	"slices"
	"strings"
)

// Spec returns a spec with a pool for each of the variants.
func Spec(variants []Variant) string {
	var spec strings.Builder
	spec.WriteString("pools:\n")
	for i, v := range variants {
		fmt.Fprintf(&spec, "  %s:\n", poolName(i))
		for _, key := range poolSpec(poolName(i), v) {
			fmt.Fprintf(&spec, "    %s\n", key)
		}
	}
	return spec.String()
}

func poolName(index int) string { return fmt.Sprint("V", index) }

// flowKeys returns those of a flow variant.
func flowKeys(v Variant) []string {
	const ample = "rate: {limit: 1000000/s, burst: 1000000}"
	keys := []string{"retry: 1", ample, "pause: true"}
	if v.HasKeys() {
		keys = append(keys, "per_key: {"+ample+"}")
	}
	if v.HasWeight() {
		keys = append(keys, "weight: {by: Task.Weight}")
	}
	if v.Batch {
		keys = append(keys, choose(v.HasBatchWeight(), fmt.Sprintf("batch: {size: 1, weight: %d}", BatchWeight), "batch: 1"))
	}
	if v.Coalesce != "" {
		keys = append(keys, "coalesce: "+string(v.Coalesce))
	}
	return keys
}

// poolSpec returns the keys of a variant's pool.
func poolSpec(name string, v Variant) []string {
	keys := []string{"task: Task", "result: int", "policy: " + string(v.Policy), "handler: " + choose(v.NoContext, "Task.RunAlone", "Task.Run")}

	workers := []string{"core: 1", "max: 1", "grow: " + choose(v.Eager, "eager", "when-full")}
	if v.CoreTimeout {
		workers = append(workers, "core_timeout: true")
	}
	switch v.Queue {
	case Priority, Keyed:
		keys = append(keys, fmt.Sprintf("queue: {kind: %s, by: Task.By}", v.Queue))
	case Scheduled:
		workers = slices.Delete(workers, 2, 3)
		keys = append(keys, "kind: scheduled", fmt.Sprintf("schedule: {missed: %s, on_failure: %s, delayed_after_shutdown: %s, periodic_after_shutdown: %s}",
			choose(v.CatchUp, "catch-up", "skip"), choose(v.StopOnFailure, "stop", "continue"),
			choose(v.DelayedDrains, "run", "cancel"), choose(v.PeriodicDrains, "run", "cancel")))
	case ForkJoin:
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
	if v.Hooks >= OuterHooks {
		hooks = append(hooks, "error: (*Probe).Error", "drop: (*Probe).Drop", "terminated: (*Probe).Terminated")
		if v.Flow {
			hooks = append(hooks, "retry: (*Probe).Retry")
		}
	}
	if v.Policy == Custom {
		hooks = append(hooks, "reject: (*Probe).Reject")
	}
	if v.Hooks == AllHooks {
		hooks = append(hooks, "before: (*Probe).Before", "after: (*Probe).After")
		workers = append(workers, `state: "*Conn"`, "start: (*Probe).Start", "stop: (*Probe).Stop", "lock_os_thread: true")
		keys[3] = "handler: (*Conn).Run"
		keys = append(keys, "timeout: "+Timeout.String(), "timings: true")
	}
	if v.Batch {
		keys[3] = "handler: " + choose(v.Hooks == AllHooks, "(*Conn).RunBatch", "RunBatch")
	}
	if hooks != nil {
		keys = append(keys, "hooks: {"+strings.Join(hooks, ", ")+"}")
	}
	if v.Crash {
		keys = append(keys, "panic: crash")
	}
	if v.Queue == ForkJoin {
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
