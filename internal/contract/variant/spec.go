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

// These limits are too high to matter until an option lowers them.
const (
	ampleRate    = "rate: {limit: 1000000/s, burst: 1000000}"
	ampleBreaker = "breaker: {failures: 1000000, cooldown: 1ms}"
)

// mapping returns a key whose value is a map of the given keys.
func mapping(name string, keys ...string) string {
	keys = slices.DeleteFunc(keys, func(key string) bool { return key == "" })
	return name + ": {" + strings.Join(keys, ", ") + "}"
}

func keyIf(condition bool, key string) string { return choose(condition, key, "") }

// flowKeys returns those of a flow variant.
func flowKeys(v Variant) []string {
	// No option sets retry.within, so it binds only where the stress tests can tell what that ends.
	within := choose(v.IsForStress() && v.Batch, "10ms", LongWait.String())
	keys := []string{mapping("retry", "attempts: 1", keyIf(v.Protected, "within: "+within)), ampleRate, "pause: true"}
	if v.Protected {
		keys = append(keys, ampleBreaker)
	}
	if v.HasKeys() {
		keys = append(keys, mapping("per_key", ampleRate, keyIf(v.Protected, ampleBreaker)))
	}
	if v.HasWeight() {
		keys = append(keys, mapping("weight", "by: Task.Weight", keyIf(v.Protected, ampleRate)))
	}
	if v.Batch {
		keys = append(keys, choose(v.HasBatchWeight(), fmt.Sprintf("batch: {size: 1, weight: %d}", BatchWeight), "batch: 1"))
	}
	if v.Coalesce != "" {
		keys = append(keys, mapping("coalesce", "keep: "+string(v.Coalesce), keyIf(v.ByGroup, "by: Task.Group"), keyIf(v.JoinsRunning, "running: true")))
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
	if v.Adaptive {
		workers[0] = "adaptive: true"
	}
	maxWait := keyIf(v.HasMaxWait(), "max_wait: "+LongWait.String())
	switch v.Queue {
	case Priority, Keyed:
		keys = append(keys, mapping("queue", "kind: "+string(v.Queue), "by: Task.By", maxWait))
	case Scheduled:
		workers = slices.Delete(workers, 2, 3)
		keys = append(keys, "kind: scheduled", fmt.Sprintf("schedule: {missed: %s, on_failure: %s, delayed_after_shutdown: %s, periodic_after_shutdown: %s}",
			choose(v.CatchUp, "catch-up", "skip"), choose(v.StopOnFailure, "stop", "continue"),
			choose(v.DelayedDrains, "run", "cancel"), choose(v.PeriodicDrains, "run", "cancel")))
	case ForkJoin:
		keys = append(keys, "kind: forkjoin")
	default:
		keys = append(keys, mapping("queue", "kind: "+string(v.Queue), maxWait))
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
		keys = append(keys, mapping("hooks", hooks...))
	}
	if v.Crash {
		keys = append(keys, "panic: crash")
	}
	if v.Queue == ForkJoin {
		keys[3], workers = "handler: run"+name, workers[:2]
	}
	return append(keys, mapping("workers", workers...))
}

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
