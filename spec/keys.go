package spec

import "strings"

// key is one row of the table of keys.
type key struct {
	name     string
	required bool
	example  string   // a value, as YAML, to show in messages
	code     bool     // the value is Go syntax, which YAML may need quoted
	values   []string // the values of an enumeration
	keys     []*key   // the keys under it, where they are fixed
	absentIf []string // the words that mean the same as no key, so that a pool can undo what an anchor gives it
	foreign  []string // what Java and other pools call it; suggested, never accepted
	local    []string // like foreign, but too vague to point to from any other map
	path     string   // such as workers.core; set by withPaths
}

// specKey and poolKey are the table of keys. schema.json must list the same.
var (
	specKey = withPaths(&key{path: "the spec", example: "pools: {Resize: {task: Job}}", keys: []*key{
		{name: "version", example: "1"},
		{name: "package", example: "jobs"},
		{name: "imports", example: "{pb: example.com/api/v2}"},
		{name: "build", example: `"linux && !386"`, code: true, foreign: []string{"tags", "buildTags"}},
		{name: "runtime", example: "../internal/poolrt", foreign: []string{"runtimeDir", "standalone", "vendor"}},
		{name: "header", example: "Copyright 2026 The Authors.", foreign: []string{"license", "licence", "copyright", "boilerplate"}},
		{name: "pools", required: true, example: "{Resize: {task: Job}}", foreign: []string{"executors"}},
	}})

	poolKey = withPaths(&key{path: "a pool", example: "{task: Job}", keys: []*key{
		{name: "kind", values: []string{"executor", "scheduled", "forkjoin"}, foreign: []string{"type"}},
		{name: "preset", absentIf: offWords, values: []string{"fixed", "single", "cached"}},
		{name: "doc", example: "Resizes uploaded images.", foreign: []string{"description", "comment"}},
		{name: "task", required: true, example: "Job", code: true, foreign: []string{"taskType", "input", "runnable", "callable"}},
		{name: "result", example: `"*image.RGBA"`, code: true, foreign: []string{"resultType", "returnType", "output"}},
		{name: "handler", example: "resize", code: true, foreign: []string{"func", "function"}},
		{name: "workers", example: "{core: 4, max: 16}", foreign: []string{"threads", "nThreads", "poolSize", "parallelism", "concurrency", "size"}, keys: []*key{
			{name: "core", example: "4", foreign: []string{"corePoolSize", "coreSize", "coreThreads", "min", "minWorkers"}},
			{name: "max", example: "16", foreign: []string{"maximumPoolSize", "maxPoolSize", "maxSize", "maxThreads", "maximum", "maxWorkers"}, local: []string{"limit"}},
			{name: "keep_alive", example: "30s", foreign: []string{"keepAliveTime", "keepAliveSeconds", "idleTimeout", "expiryDuration"}},
			{name: "core_timeout", example: "true", foreign: []string{"allowCoreThreadTimeOut"}},
			{name: "grow", values: []string{"when-full", "eager"}},
			{name: "lock_os_thread", example: "true"},
			{name: "state", example: `"*Conn"`, code: true, foreign: []string{"threadLocal"}},
			{name: "start", example: "dial", code: true, foreign: []string{"threadFactory", "onStart"}},
			{name: "stop", example: "(*Conn).Close", code: true, foreign: []string{"onTermination"}},
			{name: "adaptive", absentIf: offWords, example: "{min: 4, latency: 150ms}", foreign: []string{"autoscale", "autoscaling", "autotune", "adaptiveLimiter", "adaptiveConcurrency"}, local: []string{"dynamic", "elastic"}, keys: []*key{
				{name: "min", example: "4", foreign: []string{"minLimit", "minConcurrency"}, local: []string{"minimum", "minWorkers", "core"}},
				{name: "latency", absentIf: noLimitWords, example: "150ms", foreign: []string{"targetLatency", "latencyTarget", "maxLatency"}, local: []string{"target"}},
			}},
		}},
		{name: "queue", example: "{capacity: 256}", foreign: []string{"workQueue", "blockingQueue"}, keys: []*key{
			{name: "kind", values: []string{"array", "linked", "synchronous", "priority", "keyed"}, foreign: []string{"type", "queueType"}},
			{name: "capacity", example: "256", foreign: []string{"queueCapacity", "queueSize", "size"}, local: []string{"limit", "cap"}},
			{name: "by", example: "Job.Account", code: true, foreign: []string{"comparator", "key"}},
			{name: "max_wait", absentIf: noLimitWords, example: "100ms", foreign: []string{"queueTimeout", "maxQueueTime", "maxWaitTime", "maxAge", "ttl"}, local: []string{"timeout", "deadline", "wait", "maxDelay"}},
		}},
		{
			name: "policy", values: []string{"block", "abort", "caller-runs", "discard", "discard-oldest", "custom"},
			foreign: []string{"rejectedExecutionHandler", "rejectionPolicy", "rejectionHandler", "rejection"},
		},
		{name: "timeout", absentIf: noLimitWords, example: "30s", foreign: []string{"deadline"}},
		{name: "panic", values: []string{"recover", "crash"}},
		{name: "hooks", absentIf: offWords, example: "{error: logFailure}", keys: []*key{
			{name: "before", example: "beforeJob", code: true, foreign: []string{"beforeExecute"}},
			{name: "after", example: "afterJob", code: true, foreign: []string{"afterExecute"}},
			{name: "error", example: "logFailure", code: true, foreign: []string{"uncaughtExceptionHandler", "onError", "panicHandler"}},
			{name: "drop", example: "logDrop", code: true, foreign: []string{"onDrop"}},
			{name: "reject", example: "spill", code: true, foreign: []string{"rejectedExecution", "onReject"}},
			{name: "retry", example: "logRetry", code: true, foreign: []string{"onRetry", "retryListener"}},
			{name: "terminated", example: "flush", code: true, foreign: []string{"onTerminated"}},
		}},
		{name: "timings", example: "true", foreign: []string{"metrics"}},
		{name: "inspect", example: "true"},
		{name: "schedule", example: "{missed: catch-up}", keys: []*key{
			{name: "missed", values: []string{"skip", "catch-up"}},
			{name: "on_failure", values: []string{"continue", "stop"}},
			{name: "delayed_after_shutdown", values: []string{"cancel", "run"}, foreign: []string{"executeExistingDelayedTasksAfterShutdownPolicy"}},
			{name: "periodic_after_shutdown", values: []string{"cancel", "run"}, foreign: []string{"continueExistingPeriodicTasksAfterShutdownPolicy"}},
		}},
		{name: "retry", absentIf: offWords, example: "{attempts: 5, backoff: 1s}", foreign: []string{"retries", "maxRetries", "retryCount", "retryPolicy"}, keys: []*key{
			{name: "attempts", example: "5", foreign: []string{"maxAttempts", "maximumAttempts", "maxRetries", "tries", "maxTries"}, local: []string{"retries", "times", "count", "max", "limit"}},
			{name: "backoff", example: "1s", foreign: []string{"baseDelay", "initialDelay", "initialInterval", "initialBackoff", "minBackoff", "retryDelay", "waitDuration"}, local: []string{"delay", "wait", "interval"}},
			{name: "max_backoff", example: "5m", foreign: []string{"maxInterval", "maximumInterval"}, local: []string{"maxDelay", "maxWait", "cap"}},
			{name: "jitter", example: "0.2", foreign: []string{"randomizationFactor", "jitterFactor"}},
			{name: "within", absentIf: noLimitWords, example: "10m", foreign: []string{"maxElapsedTime", "maxElapsed", "maxDuration", "stopAfterDelay"}, local: []string{"deadline", "budget", "for"}},
		}},
		rateKey(),
		{name: "per_key", absentIf: offWords, example: "{concurrency: 2, rate: 5/s}", foreign: []string{"perHost", "perTenant", "perGroup"}, keys: []*key{
			{name: "concurrency", example: "2", local: []string{"workers", "parallelism", "maxConcurrency", "maxInFlight", "max", "limit"}},
			{name: "capacity", example: "100", local: []string{"queue", "queueSize", "maxQueued", "size"}},
			rateKey(),
			breakerKey(),
		}},
		{name: "coalesce", absentIf: offWords, example: "{keep: first, by: Job.ID}", foreign: []string{"dedupe", "dedup", "deduplicate", "unique", "merge", "singleflight"}, keys: []*key{
			{name: "keep", values: []string{"first", "latest"}, local: []string{"mode", "strategy", "kind"}},
			{name: "by", example: "Job.ID", code: true, foreign: []string{"dedupeKey", "dedupKey", "cacheKeyFn"}, local: []string{"key", "id"}},
			{name: "running", example: "true", local: []string{"singleflight", "inFlight", "active"}},
		}},
		{name: "batch", absentIf: offWords, example: "{size: 100, wait: 50ms}", foreign: []string{"batching", "batches", "bulk"}, keys: []*key{
			{name: "size", required: true, example: "100", foreign: []string{"batchSize", "maxBatchSize", "maxItems"}, local: []string{"maxSize", "count", "max", "limit"}},
			{name: "wait", example: "50ms", foreign: []string{"linger", "lingerMs", "flushInterval", "batchTimeout"}, local: []string{"maxWait", "maxDelay", "timeout", "interval", "delay"}},
			{name: "weight", absentIf: noLimitWords, example: "1MiB", foreign: []string{"maxBytes", "maxWeight"}, local: []string{"bytes"}},
		}},
		{name: "weight", absentIf: offWords, example: "{by: Job.Size, limit: 64MiB}", foreign: []string{"cost", "memory"}, keys: []*key{
			{name: "by", required: true, example: "Job.Size", code: true, foreign: []string{"weigher", "sizer"}, local: []string{"func", "size"}},
			{name: "limit", absentIf: noLimitWords, example: "64MiB", foreign: []string{"maximumWeight", "maxWeight", "maxBytes", "memoryLimit", "maxMemory"}, local: []string{"capacity", "max"}},
			{name: "rate", absentIf: noLimitWords, example: "90000/m", foreign: []string{"tokensPerMinute", "tpm", "bytesPerSecond", "bandwidth"}, local: []string{"rateLimit", "budget", "throttle"}, keys: []*key{
				{name: "limit", required: true, example: "90000/m", local: []string{"rate", "max"}},
				{name: "burst", example: "10000", local: []string{"bucketSize", "maxBurst", "burstSize", "capacity"}},
			}},
		}},
		{name: "pause", example: "true", foreign: []string{"pausable", "pauseable", "suspend"}},
		breakerKey(),
	}})

	// importKey stands for any entry under imports.
	importKey = &key{path: "an import", example: "pb: example.com/api/v2"}
)

// rateKey returns the key rate, which stands in a pool and under per_key.
func rateKey() *key {
	return &key{name: "rate", absentIf: noLimitWords, example: "5/s", foreign: []string{"rateLimit", "rateLimiter", "throttle", "rps", "qps"}, keys: []*key{
		{name: "limit", required: true, example: "5/s", foreign: []string{"permitsPerSecond", "limitForPeriod", "rps", "qps"}, local: []string{"rate", "max"}},
		{name: "burst", example: "10", foreign: []string{"bucketSize", "maxBurst", "burstSize"}, local: []string{"capacity"}},
	}}
}

// breakerKey returns the key breaker, which stands in a pool and under per_key.
func breakerKey() *key {
	return &key{name: "breaker", absentIf: offWords, example: "{failures: 10, cooldown: 10s}", foreign: []string{"circuitBreaker", "circuit"}, keys: []*key{
		{name: "failures", example: "10", foreign: []string{"failureThreshold", "consecutiveFailures", "maxFailures"}, local: []string{"threshold", "errors", "count"}},
		{name: "cooldown", example: "10s", foreign: []string{"waitDurationInOpenState", "sleepWindow", "resetTimeout", "breakDuration"}, local: []string{"timeout", "delay", "wait"}},
	}}
}

// withPaths fills in the paths of the keys below a nameless root.
func withPaths(k *key) *key {
	for _, child := range k.keys {
		child.path = child.name
		if k.name != "" {
			child.path = k.path + "." + child.name
		}
		withPaths(child)
	}
	return k
}

// child returns the key under k that has this name in any spelling, or nil.
func (k *key) child(name string) *key {
	name = fold(name)
	for _, child := range k.keys {
		if fold(child.name) == name {
			return child
		}
	}
	return nil
}

// descendants returns all the keys below k, parents first.
func (k *key) descendants() []*key {
	all := append([]*key(nil), k.keys...)
	for _, child := range k.keys {
		all = append(all, child.descendants()...)
	}
	return all
}

// sample returns a line of YAML that uses the key rightly.
func (k *key) sample() string {
	switch {
	case k.name == "":
		return k.example
	case len(k.values) > 0:
		return k.name + ": " + k.values[0]
	}
	return k.name + ": " + k.example
}

// fold maps all the spellings of a key to one.
func fold(s string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(s, "_", ""), "-", ""))
}

// asWritten stands in for fold where the keys are Go names, whose case counts.
func asWritten(s string) string { return s }
