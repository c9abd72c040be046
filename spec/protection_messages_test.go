package spec

import (
	"fmt"
	"testing"
)

func TestProtectionValueErrors(t *testing.T) { checkDiagnostics(t, protectionValueErrors) }

func TestProtectionKeyErrors(t *testing.T) { checkDiagnostics(t, protectionKeyErrors) }

func TestProtectionCombinations(t *testing.T) { checkDiagnostics(t, protectionCombinations) }

func TestWeightRateErrors(t *testing.T) { checkDiagnostics(t, weightRateErrors) }

var protectionValueErrors = []diagnosed{
	{onePool("workers: adaptive"), `4:14: workers cannot be "adaptive", which needs a bound; write it like workers: {max: 256, adaptive: true}`},
	{onePool("workers: {max: 8, adaptive: maybe}"), `4:33: workers.adaptive cannot be "maybe"; write true, false or a map, such as adaptive: {min: 4, latency: 150ms}`},
	{onePool("workers: {max: 8, adaptive: {min: 0}}"), `4:39: workers.adaptive.min cannot be "0"; write a positive whole number`},
	{onePool("workers: {max: 8, adaptive: {latency: 0s}}"), `4:43: workers.adaptive.latency must be positive, or no run could meet it; remove the key for no target`},
	{onePool("workers: {max: 0, adaptive: true}"), `4:20: workers.max cannot be "0"; write a positive whole number`},
	{onePool("queue: {max_wait: 0s}"), `4:23: queue.max_wait must be positive, or every task that has to wait would expire; remove the key for no limit`},
	{onePool("queue: {max_wait: 100}"), `4:23: queue.max_wait has no unit; write 100s for seconds or 100ms for milliseconds`},
	{onePool("retry: {within: 0}"), `4:21: retry.within must be positive, or no task could run again; remove the key for no limit`},
	{onePool("breaker:"), `4:5: breaker has no value; write one, such as breaker: {failures: 10, cooldown: 10s}, or remove the key`},
	{onePool("breaker: 5"), `4:14: breaker cannot be "5"; write true, false or a map, such as breaker: {failures: 10, cooldown: 10s}`},
	{onePool("breaker: [5]"), `4:14: breaker must be a map, not a list; write it like breaker: {failures: 10, cooldown: 10s}`},
	{onePool("breaker: {failures: 50%}"), `4:25: breaker.failures cannot be "50%"; write a positive whole number`},
	{onePool(keyed + "per_key: {breaker: {cooldown: 0}}"), `5:35: per_key.breaker.cooldown must be positive, or an open breaker would hold nothing back; write a duration such as 10s`},
	{onePool("coalesce: {running: maybe}"), `4:25: coalesce.running cannot be "maybe"; write true or false`},
	{onePool("coalesce: {by: f()}"), `4:20: coalesce.by must be the name of a function or method, not "f()"; write it like by: Job.ID`},
	{onePool("weight: {by: w, rate: {burst: 8}}"), `4:21: weight.rate has no limit; add one, such as limit: 90000/m`},
	{onePool("weight: {by: w, rate: {limit: 8/M}}"), `4:35: weight.rate.limit cannot be "8/M"` + capital},
	{onePool("weight: {by: w, rate: {limit: 8/s, burst: 0}}"), `4:47: weight.rate.burst cannot be "0", which leaves no room for a task; write a positive number`},
	{onePool("weight: {by: w, rate: {limit: 8/s, burst: unbounded}}"), `4:47: weight.rate.burst cannot be "unbounded"; write a positive number, alone or with kB, MB, GB, KiB, MiB or GiB`},
}

var protectionKeyErrors = []diagnosed{
	{onePool("adaptive: true"), `4:5: unknown key "adaptive" in a pool; it belongs under a pool's workers`},
	{onePool("max_wait: 1s"), `4:5: unknown key "max_wait" in a pool; it belongs under a pool's queue`},
	{onePool("circuit_breaker: true"), `4:5: unknown key "circuit_breaker" in a pool; poolgen calls it breaker`},
	{onePool("workers: {min: 2, max: 8, adaptive: true}"), `4:15: unknown key "min" in workers; poolgen calls it core, or min under adaptive in a pool that adapts`},
	{onePool("workers: {max: 8, adaptive: true, latency: 1s}"), `4:39: unknown key "latency" in workers; it belongs under a pool's workers.adaptive`},
	{onePool("workers: {max: 8, adaptive: {target: 1s}}"), `4:34: unknown key "target" in workers.adaptive; poolgen calls it latency`},
	{onePool("workers: {max: 8, adaptiv: true}"), `4:23: unknown key "adaptiv" in workers; did you mean adaptive?`},
	{onePool("queue: {timeout: 1s}"), `4:13: unknown key "timeout" in queue; poolgen calls it max_wait`},
	{onePool("batch: {size: 2, max_wait: 1s}"), `4:22: unknown key "max_wait" in batch; poolgen calls it wait`},
	{onePool("retry: {max_elapsed_time: 1m}"), `4:13: unknown key "max_elapsed_time" in retry; poolgen calls it within`},
	{onePool("breaker: {threshold: 3, cool_dwn: 1s}"), `4:15: unknown key "threshold" in breaker; poolgen calls it failures
4:29: unknown key "cool_dwn" in breaker; did you mean cooldown?`},
	{onePool("weight: {by: w, burst: 8}"), `4:21: unknown key "burst" in weight; it belongs under a pool's weight.rate`},
	{onePool(keyed + "coalesce: {key: id}\nper_key: {capacity: 2}"), `5:16: unknown key "key" in coalesce; poolgen calls it by`},
}

var protectionCombinations = []diagnosed{
	{onePool("workers: {adaptive: true}"), `4:15: workers.adaptive needs max, the most tasks that it may ever run at a time; add it, such as max: 256`},
	{onePool("workers: {max: auto, adaptive: true}"), `4:20: workers.max cannot be "auto" with adaptive, which searches up to a fixed bound; write a number, such as 256`},
	{onePool("workers: {max: unbounded, adaptive: true}"), `4:20: workers.max cannot be "unbounded" with adaptive, which searches up to a fixed bound; write a number, such as 256`},
	{onePool("workers: {core: 0, max: 8, adaptive: true}"), `4:15: workers.core cannot go with adaptive: the pool finds out how many workers it needs; remove core, or write a lower bound like adaptive: {min: 4}`},
	{onePool("workers: {max: 8, adaptive: {min: 9}}"), `4:34: adaptive.min 9 is above max 8; lower min or raise max`},
	{onePool("workers: {max: 8, adaptive: true, grow: when-full}"), `4:39: warning: grow: when-full has no effect with adaptive, which starts workers up to its limit however long the queue is; remove grow`},
	{onePool("workers: {max: 8, adaptive: true}\npolicy: caller-runs"), `5:5: policy caller-runs cannot go with workers.adaptive: the caller's task would bypass the queue, and so escape workers.adaptive; write policy: block`},
	{onePool("workers: {max: 8, adaptive: true}\npreset: cached"), `4:23: workers.adaptive cannot go with preset cached: a task that may not start yet needs a queue to wait in; remove the preset, and write queue: array`},

	{onePool("kind: forkjoin\nhandler: h\nworkers: {max: 8, adaptive: true}\nqueue: {max_wait: 1s}\nbreaker: true"), `6:23: workers.adaptive does not apply to a fork/join pool; its forks pass no queue in which they could wait, so remove it, or write kind: executor
7:13: queue.max_wait does not apply to a fork/join pool; its forks pass no queue in which they could wait, so remove it, or write kind: executor
8:5: breaker does not apply to a fork/join pool; its forks pass no queue in which they could wait, so remove it, or write kind: executor`},
	{onePool("breaker: true\nworkers: {core: 2, max: 4}"), `5:15: a pool with breaker has one size, but core is 2 and max is 4; keep only one of them`},

	{onePool("queue: {kind: synchronous, max_wait: 1s}"), `4:32: queue.max_wait cannot go with a synchronous queue: a task that may not start yet needs a queue to wait in; write kind: array under queue`},
	{onePool("kind: scheduled\nqueue: {max_wait: 1s}"), `5:13: queue.max_wait does not apply to a scheduled pool; its tasks are meant to wait until they are due, so remove it, or let the handler submit to a second pool that has it`},
	{onePool("queue: {max_wait: 1s}\nbatch: {size: 2, wait: 1000ms}"), `4:13: queue.max_wait 1s is not above batch.wait 1000ms, so a task would expire while its batch fills; raise max_wait or lower wait`},
	{"pools:\n  A: &a {task: Job, queue: {max_wait: 1s}}\n  B: {<<: *a, batch: {size: 2, wait: 2s}}", `3:32: queue.max_wait 1s is not above batch.wait 2s, so a task would expire while its batch fills; raise max_wait or lower wait`},

	{onePool("kind: scheduled\ncoalesce: {running: true}"), `5:16: coalesce.running does not apply to a scheduled pool; a task that is due later must not get the outcome of an earlier run, so remove it`},
	{onePool("coalesce: {keep: latest, running: true}"), `4:30: coalesce.running cannot go with keep: latest: a run under way cannot take the newer value; keep the first, or remove running`},
	{onePool("coalesce: latest\nweight: {by: w}"), `5:5: weight cannot go with a coalesce that keeps the latest: a heavier task could replace a lighter one, and a merge is never blocked, so no limit could hold; keep the first, or remove weight`},
	{onePool(keyed + "coalesce: first\nbatch: 2"), `6:5: warning: every batch has one task, since a batch is of one key and all waiting tasks of a key merge; say which of them merge, as in coalesce: {by: Job.ID}, or use a queue without keys`},
	{onePool(keyed + "coalesce: {by: id}\nbatch: 2"), ``},
}

// anyWeightRate is the advice for a rate whose meaning cannot be told.
const anyWeightRate = "; write a positive whole weight and a period, such as 90000/m, 10MiB/s or 500/100ms"

func badWeightRate(value, advice string) diagnosed {
	return diagnosed{onePool("weight:\n  by: w\n  rate: " + value), fmt.Sprintf("6:13: weight.rate cannot be %q%s", value, advice)}
}

var weightRateErrors = []diagnosed{
	badWeightRate("90000", ", which has no period; write 90000/s for a second or 90000/m for a minute"),
	badWeightRate("10MiB", ", which has no period; write 10MiB/s for a second or 10MiB/m for a minute"),
	badWeightRate("10mb/s", severalUnits("10MB", "10MiB")),
	badWeightRate("0/s", ", or the budget would never refill; write a positive weight, or use pause: true to hold tasks back"),
	badWeightRate("true", anyWeightRate),
	badWeightRate("10Mbit/s", anyWeightRate),
	badWeightRate("1.5/s", ", which is not a whole number; write one, such as 2"),
	badWeightRate("-5/s", anyWeightRate),
	badWeightRate("5/0s", anyWeightRate),
	badWeightRate("5/month", months),
	badWeightRate("9223372036854775807/s", ", which is too large; write a smaller number"),
}
