package spec

import (
	"fmt"
	"testing"
)

func TestFlowValueErrors(t *testing.T) { checkDiagnostics(t, flowValueErrors) }

func TestFlowKeyErrors(t *testing.T) { checkDiagnostics(t, flowKeyErrors) }

func TestFlowCombinations(t *testing.T) { checkDiagnostics(t, flowCombinations) }

func TestRateErrors(t *testing.T) { checkDiagnostics(t, rateErrors) }

func TestWeightErrors(t *testing.T) { checkDiagnostics(t, weightErrors) }

// The advice for a value whose meaning cannot be told.
const (
	anyRate   = "; write a positive number and a period, such as 5/s, 100/m, 1000/h or 10/100ms"
	anyWeight = "; write a positive number, alone or with kB, MB, GB, KiB, MiB or GiB, or unbounded"
)

func badRate(value, advice string) diagnosed {
	return diagnosed{onePool("rate: " + value), fmt.Sprintf("4:11: rate cannot be %q%s", value, advice)}
}

func badWeight(value, advice string) diagnosed {
	return diagnosed{onePool("weight:\n  by: w\n  limit: " + value), fmt.Sprintf("6:14: weight.limit cannot be %q%s", value, advice)}
}

var flowValueErrors = []diagnosed{
	{onePool("retry: 0"), `4:12: retry.attempts cannot be 0, since it counts the first run too; write 1 for no retries, or unbounded for no limit`},
	{onePool("retry:"), `4:5: retry has no value; write one, such as retry: {attempts: 5, backoff: 1s}, or remove the key`},
	{onePool("retry: [3]"), `4:12: retry must be a map, not a list; write it like retry: {attempts: 5, backoff: 1s}`},
	{onePool("retry: 1s"), `4:12: retry.attempts cannot be "1s"; write a positive whole number or unbounded`},
	{onePool("retry: -1"), `4:12: retry.attempts cannot be "-1", which means different things in different pools; for no limit, write unbounded`},
	{onePool("retry: {backoff: 100}"), `4:22: retry.backoff has no unit; write 100s for seconds or 100ms for milliseconds`},
	{onePool("retry: {backoff: -1s}"), `4:22: retry.backoff cannot be negative; drop the minus sign`},
	{onePool("retry: {backoff: 2m, max_backoff: 1m}"), `4:13: backoff 2m is above max_backoff 1m; lower backoff or raise max_backoff`},
	{onePool("retry: {max_backoff: 50ms}"), `4:26: max_backoff 50ms is below backoff, which is 100ms by default; add a lower backoff, or raise max_backoff`},
	{onePool("retry: {backoff: soon, max_backoff: 50ms}"), `4:22: retry.backoff cannot be "soon"; write a duration, such as 500ms, 30s or 1h30m`},
	{onePool("retry: {jitter: 20}"), `4:21: retry.jitter cannot be "20"; write the share of a back-off that is random, from 0 to 1, such as 0.2 or 20%`},
	{onePool("retry: {jitter: 1.5}"), `4:21: retry.jitter cannot be "1.5"; write the share of a back-off that is random, from 0 to 1, such as 0.2 or 20%`},
	{onePool("retry: {jitter: NaN}"), `4:21: retry.jitter cannot be "NaN"; write the share of a back-off that is random, from 0 to 1, such as 0.2 or 20%`},
	{onePool("retry: {jitter: -0.1}"), `4:21: retry.jitter cannot be "-0.1"; write the share of a back-off that is random, from 0 to 1, such as 0.2 or 20%`},
	{onePool("rate: {burst: 2}"), `4:5: rate has no limit; add one, such as limit: 5/s`},
	{onePool("rate: {limit: 5/s, burst: 0}"), `4:31: rate.burst cannot be 0, or no task could ever start; write 1 to space the starts evenly`},
	{onePool("rate: {limit: 5/s, burst: unbounded}"), `4:31: rate.burst cannot be "unbounded"; write a positive whole number`},
	{onePool(keyed + "per_key: {rate: fast}"), `5:21: per_key.rate cannot be "fast"` + anyRate},
	{onePool(keyed + "per_key: {rate: {limit: 5}}"), `5:29: per_key.rate.limit cannot be "5", which has no period; write 5/s for a second or 5/m for a minute`},
	{onePool(keyed + "per_key: 2"), `5:14: per_key must be a map, not "2"; write it like per_key: {concurrency: 2, rate: 5/s}`},
	{onePool(keyed + "per_key: {concurrency: 0, capacity: lots}"), `5:28: per_key.concurrency cannot be "0"; write a positive whole number or unbounded
5:41: per_key.capacity cannot be "lots"; write a positive whole number or unbounded`},
	{onePool(keyed + "coalesce: last"), `5:15: coalesce.keep cannot be "last"; did you mean latest?`},
	{onePool("batch: 0"), `4:12: batch.size cannot be "0"; write a positive whole number`},
	{onePool("batch: true"), `4:12: batch.size cannot be "true"; write a positive whole number`},
	{onePool("batch: unbounded"), `4:12: batch.size cannot be "unbounded"; write a positive whole number`},
	{onePool("batch: {wait: 1s}"), `4:5: batch has no size; add the most tasks that one call of the handler may get, such as size: 100`},
	{onePool("batch: {size: 2, wait: -1s}"), `4:28: batch.wait cannot be negative; drop the minus sign`},
	{onePool("weight: 64MiB"), `4:13: weight must be a map, not "64MiB"; write it like weight: {by: Job.Size, limit: 64MiB}`},
	{onePool("weight: {limit: 8}"), `4:5: weight has no by; add the function, method or field that gives a task's weight, such as by: Job.Size`},
	{onePool("weight: {by: f()}"), `4:18: weight.by must be the name of a function or method, not "f()"; write it like by: Job.Size`},
	{onePool("weight: {by: w}\nbatch: {size: 2, weight: 0}"), `5:30: batch.weight cannot be "0", which leaves no room for a task; write a positive number, or unbounded for no limit`},
}

var flowKeyErrors = []diagnosed{
	{onePool("retries: 3"), `4:5: unknown key "retries" in a pool; poolgen calls it retry, and counts the first run too, so write retry: 4`},
	{onePool("maxRetries: 0"), `4:5: unknown key "maxRetries" in a pool; poolgen calls it retry, and counts the first run too, so write retry: 1`},
	{onePool("retries: {max: 3}"), `4:5: unknown key "retries" in a pool; poolgen calls it retry, and counts the first run too`},
	{onePool("rate_limit: 5/s"), `4:5: unknown key "rate_limit" in a pool; poolgen calls it rate`},
	{onePool("backoff: 1s"), `4:5: unknown key "backoff" in a pool; it belongs under a pool's retry`},
	{onePool("burst: 2"), `4:5: unknown key "burst" in a pool; it belongs under a pool's rate`},
	{onePool("batch_size: 2"), `4:5: unknown key "batch_size" in a pool; poolgen calls it size, under a pool's batch`},
	{onePool("retry: {max_attempts: 3, delay: 1s}"), `4:13: unknown key "max_attempts" in retry; poolgen calls it attempts
4:30: unknown key "delay" in retry; poolgen calls it backoff`},
	{onePool("retry: {atempts: 3}"), `4:13: unknown key "atempts" in retry; did you mean attempts?`},
	{onePool("rate: {limt: 5/s}"), `4:12: unknown key "limt" in rate; did you mean limit?`},
	{onePool(keyed + "per_key: {burst: 2}"), `5:15: unknown key "burst" in per_key; it belongs under a pool's per_key.rate`},
	{onePool(keyed + "coalescce: first"), `5:5: unknown key "coalescce" in a pool; did you mean coalesce?`},
	{onePool("batch: {size: 2, linger: 1s}"), `4:22: unknown key "linger" in batch; poolgen calls it wait`},
	{onePool("weight: {by: w, max: 8}"), `4:21: unknown key "max" in weight; poolgen calls it limit`},
	{onePool("retry: {max_retries: 3}"), `4:13: unknown key "max_retries" in retry; poolgen calls it attempts, and counts the first run too, so write attempts: 4`},
	{onePool("queue: {limit: 8}"), `4:13: unknown key "limit" in queue; poolgen calls it capacity`},
	{onePool("workers: {count: 4}"), `4:15: unknown key "count" in workers; use core, max, keep_alive, core_timeout, grow, lock_os_thread, state, start, stop or adaptive`},
	{onePool("retyr: 3\nhooks: {retry: r}"), `4:5: unknown key "retyr" in a pool; did you mean retry?`},
	{onePool("retry: 3\nhooks: {on_retry: r}"), `5:13: unknown key "on_retry" in hooks; poolgen calls it retry`},
}

var flowCombinations = []diagnosed{
	{onePool("kind: forkjoin\nhandler: h\nretry: 3\nper_key: {}\nhooks: {retry: r}"), `6:5: retry does not apply to a fork/join pool; its forks pass no queue in which they could wait, so remove it, or write kind: executor
7:5: per_key does not apply to a fork/join pool; its forks pass no queue in which they could wait, so remove it, or write kind: executor
8:13: hooks.retry does not apply to a fork/join pool; it retries nothing, so remove the hook`},
	{onePool("queue: synchronous\nrate: 5/s"), `5:5: rate cannot go with a synchronous queue: a task that may not start yet needs a queue to wait in; write queue: array`},
	{onePool("queue: synchronous\nper_key: {}"), `5:5: per_key cannot go with a synchronous queue: a task that may not start yet needs a queue to wait in; write queue: keyed`},
	{onePool("preset: cached\npause: true"), `5:5: pause cannot go with preset cached: a task that may not start yet needs a queue to wait in; remove the preset, and write queue: array`},
	{onePool("preset: cached\nqueue: array\npause: true"), `4:13: a pool with pause has one size, but preset cached has none; add one, such as workers: 4`},
	{onePool("policy: caller-runs\nretry: 3"), `4:5: policy caller-runs cannot go with retry: the caller's task would bypass the queue, and so escape retry; write policy: block`},
	{onePool("policy: discard-oldest\nqueue: priority\nrate: 5/s"), `4:5: policy discard-oldest cannot go with rate: tasks wait there for more than a worker, so dropping the oldest may make no room; write policy: discard`},
	{onePool("per_key: {}"), `4:5: per_key needs a keyed queue, which gives each task its key; write it like queue: {kind: keyed, by: Job.Account}`},
	{onePool("queue: priority\ncoalesce: first"), `5:5: coalesce cannot go with a priority queue: an urgent task would merge into one that waits far behind; remove coalesce, or use an array, linked or keyed queue`},
	{onePool("kind: scheduled\nper_key: {}"), `5:5: per_key needs a keyed queue, which gives each task its key; write it like queue: {kind: keyed, by: Job.Account}`},
	{onePool("kind: scheduled\nqueue: {by: k}\ncoalesce: first"), `5:13: queue.by needs a keyed queue in a scheduled pool; add kind: keyed beside it, or remove it`},
	{onePool("kind: scheduled\nqueue: priority\nper_key: {}"), `5:5: queue.kind of a scheduled pool can only be keyed, since its tasks wait in order of time; write queue: keyed, or give only a capacity, as in queue: {capacity: 256}`},
	{onePool("queue: keyd\nper_key: {}"), `4:12: queue.kind cannot be "keyd"; did you mean keyed?`},
	{onePool(keyed + "coalesce: first\nbatch: 2\nweight: {by: w}\nper_key: {concurrency: 1, capacity: 1}"), `8:15: per_key.concurrency cannot go with a coalesce that has no by: a key runs one task at a time, and what arrives meanwhile merges into the next; remove one of them, or say which tasks of a key merge, as in coalesce: {by: Job.ID}
8:31: per_key.capacity cannot go with a coalesce that has no by: a key never has more than one task waiting; remove one of them, or say which tasks of a key merge, as in coalesce: {by: Job.ID}`},
	{onePool("queue: priority\nbatch: 2"), `5:5: batch cannot go with a priority queue: an urgent task would wait for its batch to fill; remove batch, or use an array, linked or keyed queue`},
	{onePool(keyed + "kind: scheduled\ncoalesce: first\nbatch: {size: 2, weight: 1}\nweight: {by: w}"), `7:5: batch does not apply to a scheduled pool; each of its tasks has a time of its own, so remove batch, or let the handler submit to a second pool that batches
8:5: weight does not apply to a scheduled pool; tasks that are not yet due would hold the weight that others need, so remove it, and bound the pool by queue.capacity`},
	{onePool("batch: {size: 2, weight: 1MiB}"), `4:22: batch.weight needs the pool's weight, which says what a task weighs; add it, such as weight: {by: Job.Size}`},
	{onePool("hooks: {retry: r}"), `4:13: hooks.retry is never called in a pool without retry; add it, such as retry: 5, or remove the hook`},
	{onePool("retry: 3\nworkers: {core: 2, max: 4}"), `5:15: a pool with retry has one size, but core is 2 and max is 4; keep only one of them`},
	{onePool("batch: 2\nworkers: {max: unbounded}"), `5:20: a pool with batch has one size, which cannot be unbounded; write a number or auto`},
	{onePool("rate: 5/s\nworkers: unbounded"), `5:14: a pool with rate has one size, which cannot be unbounded; write a number or auto`},
	{onePool("preset: fixed\npolicy: abort\nweight: {by: w}\nqueue: keyed\nper_key: {concurrency: 2}"), `5:5: warning: policy abort never applies unless an option such as pools.WithQueueCapacity sets a bound, since an unbounded queue never fills; give the queue a capacity, or remove the policy`},
	{"pools:\n  A: &a {task: Job, queue: keyed, per_key: {concurrency: 2}}\n  B: {<<: *a, coalesce: first}", `3:15: per_key.concurrency cannot go with a coalesce that has no by: a key runs one task at a time, and what arrives meanwhile merges into the next; remove one of them, or say which tasks of a key merge, as in coalesce: {by: Job.ID}`},
}

var rateErrors = []diagnosed{
	badRate("5", ", which has no period; write 5/s for a second or 5/m for a minute"),
	badRate("0", ", or no task could ever start; write a positive count, or use pause: true to hold tasks back"),
	badRate("100ms", ", which has no count; for one start in that time, write 1/100ms"),
	badRate("0/s", ", or no task could ever start; write a positive count, or use pause: true to hold tasks back"),
	badRate("5/0s", anyRate),
	badRate("5/10", anyRate),
	badRate("-5/s", anyRate),
	badRate("5/-1s", anyRate),
	badRate("5/month", months),
	badRate("/s", anyRate),
	badRate("fast", anyRate),
	badRate("2147483648/s", ", whose count overflows a 32-bit int; write at most 2147483647, with a shorter period"),
	badRate("1/9999999h", anyRate),
}

var weightErrors = []diagnosed{
	badWeight("0", ", which leaves no room for a task; write a positive number, or unbounded for no limit"),
	badWeight("0MB", ", which leaves no room for a task; write a positive number, or unbounded for no limit"),
	badWeight("-5", anyWeight),
	badWeight("010", ", which YAML may read as octal; drop the leading zero"),
	badWeight("1.5", ", which is not a whole number; write one, such as 2"),
	badWeight("1.1KiB", ", which is not a whole number; write one, such as 1127"),
	badWeight("64mb", severalUnits("64MB", "64MiB")),
	badWeight("64M", severalUnits("64MB", "64MiB")),
	badWeight("64KB", severalUnits("64kB", "64KiB")),
	badWeight("64 megabytes", severalUnits("64MB", "64MiB")),
	badWeight("64XB", anyWeight),
	badWeight("MB", anyWeight),
	badWeight("9223372036854775807", ", which is too large; write a smaller number"),
	badWeight("9000000000GiB", ", which is too large; write a smaller number"),
}
