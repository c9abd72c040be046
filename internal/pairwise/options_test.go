package pairwise

// options is the space of pools. The values of a function's factor name its optional parts.
var options = model{
	factors: []factor{
		choice("name", "Work", "work"),
		key("kind", "scheduled", "forkjoin"),
		key("schedule.missed", "catch-up"),
		key("schedule.on_failure", "stop"),
		key("schedule.delayed_after_shutdown", "run"),
		key("schedule.periodic_after_shutdown", "run"),
		key("preset", "fixed", "single", "cached"),
		key("queue.kind", "array", "linked", "synchronous", "priority", "keyed"),
		key("queue.capacity", "16", "unbounded"),
		optional("queue.by", "function", "method", "field"),                          // absent makes the task its own key
		key("policy", "abort", "caller-runs", "discard", "discard-oldest", "custom"), // absent is block
		key("timeout", "5s"),
		key("timings", "true"),
		key("inspect", "true"),
		key("panic", "crash"),

		optional("flow", "allowed"), // stands for the rules that all flow pools share
		key("retry.attempts", "3"),
		key("retry.within", "1m"),
		key("rate", "5/s"),
		key("per_key.concurrency", "2"),
		key("per_key.rate", "5/s"),
		key("per_key.breaker", "true"),
		key("coalesce.keep", "first", "latest"),
		optional("coalesce.by", "function", "method", "field"), // absent merges by the key, or else the task
		key("coalesce.running", "true"),
		key("batch", "10"),
		optional("weight.by", "function", "method", "field"),
		key("weight.rate", "5GiB/s"),
		key("pause", "true"),
		key("breaker", "true"),
		key("queue.max_wait", "1s"),
		key("workers.adaptive", "true"),

		key("workers.core", "0", "2"),
		key("workers.max", "8", "unbounded"),
		key("workers.grow", "when-full", "eager"),
		key("workers.core_timeout", "true", "false"),
		key("workers.lock_os_thread", "true"),
		key("workers.state", "*Conn"),
		optional("workers.start", "plain", "ctx", "error", "ctx+error"),
		optional("workers.stop", "plain", "error"),

		choice("handler", "function", "receiver method", "task method", "state method", "task itself", "passed"),
		optional("handler ctx", "ctx"),
		optional("handler error", "error"),
		key("result", "Report"),

		optional("hooks.before", "plain", "ctx", "ctx+amends"),
		optional("hooks.after", "plain", "ctx"),
		optional("hooks.error", "plain", "ctx"),
		optional("hooks.reject", "plain", "ctx"),
		optional("hooks.retry", "plain", "ctx"),
		optional("hooks.drop", "plain"),
		optional("hooks.terminated", "plain"),
		// The form of the hooks, start and stop. An argument method is one of the task or the state.
		choice("callbacks", "function", "receiver method", "argument method"),
	},

	never: []rule{
		// Without a kind, the preset decides: fixed and single are linked, and cached is
		// synchronous unless it has a capacity. The rest are arrays.
		{is("queue.capacity", "unbounded"), is("queue.kind", "array")},
		{is("queue.capacity", "unbounded"), without("queue.kind"), isNot("preset", "fixed", "single"), without("kind")},
		{with("queue.capacity"), is("queue.kind", "synchronous")},
		{with("queue.by"), isNot("queue.kind", "priority", "keyed")},
		{without("queue.by"), is("queue.kind", "priority", "keyed"), is("handler", "task itself")},
		{without("queue.by"), is("queue.kind", "priority"), is("weight.by", "field")}, // an ordered type has no fields

		{is("policy", "discard-oldest"), is("queue.kind", "synchronous", "priority", "keyed")},
		{is("policy", "discard-oldest"), is("preset", "cached"), without("queue.kind"), without("queue.capacity")},
		{is("policy", "caller-runs"), is("queue.kind", "keyed")},
		{is("policy", "custom"), without("hooks.reject")},
		{isNot("policy", "custom"), with("hooks.reject")},

		// A keyed pool has one size.
		{is("queue.kind", "keyed"), is("workers.core", "0")},
		{is("queue.kind", "keyed"), is("workers.max", "unbounded")},
		{is("queue.kind", "keyed"), with("workers.core"), with("workers.max")},
		{is("queue.kind", "keyed"), is("preset", "cached"), without("workers.core"), without("workers.max")},

		// The other kinds have one size too, and a queue of their own.
		{with("kind"), is("workers.core", "0")},
		{with("kind"), is("workers.max", "unbounded")},
		{with("kind"), with("workers.core"), with("workers.max")},
		{with("kind"), with("preset")},
		{with("kind"), with("queue.kind"), isNot("queue.kind", "keyed")},
		{with("kind"), with("queue.kind"), without("flow")},
		{with("kind"), with("policy"), isNot("policy", "abort")},
		{isNot("kind", "scheduled"), with("schedule.missed")},
		{isNot("kind", "scheduled"), with("schedule.on_failure")},
		{isNot("kind", "scheduled"), with("schedule.delayed_after_shutdown")},
		{isNot("kind", "scheduled"), with("schedule.periodic_after_shutdown")},
		{is("kind", "forkjoin"), with("workers.grow")},
		{is("kind", "forkjoin"), with("workers.core_timeout")},
		{is("kind", "forkjoin"), with("workers.lock_os_thread")},
		{is("kind", "forkjoin"), with("workers.start")},
		{is("kind", "forkjoin"), with("workers.stop")},
		{is("kind", "forkjoin"), without("handler ctx")}, // which is its scope
		{is("kind", "forkjoin"), is("handler", "task itself", "passed")},

		// So has a flow pool, whose tasks need a queue to wait in.
		{with("flow"), is("workers.core", "0")},
		{with("flow"), is("workers.max", "unbounded")},
		{with("flow"), with("workers.core"), with("workers.max")},
		{with("flow"), is("preset", "cached"), without("workers.core"), without("workers.max")},
		{with("flow"), is("preset", "cached"), without("queue.kind"), without("queue.capacity")},
		{with("flow"), is("queue.kind", "synchronous")},
		{with("flow"), is("kind", "forkjoin")},
		{with("flow"), is("policy", "caller-runs", "discard-oldest")},
		{without("flow"), with("retry.attempts")},
		{without("flow"), with("rate")},
		{without("flow"), with("per_key.concurrency")},
		{without("flow"), with("per_key.rate")},
		{without("flow"), with("per_key.breaker")},
		{without("flow"), with("coalesce.keep")},
		{without("flow"), with("batch")},
		{without("flow"), with("weight.by")},
		{without("flow"), with("pause")},
		{without("flow"), with("breaker")},
		{without("flow"), with("queue.max_wait")},
		{without("flow"), with("workers.adaptive")},

		// A key under another comes with the factor that stands for its parent.
		{with("retry.within"), without("retry.attempts")},
		{with("coalesce.by"), without("coalesce.keep")},
		{with("coalesce.running"), without("coalesce.keep")},
		{with("weight.rate"), without("weight.by")},

		{with("retry.attempts"), without("handler error")},
		{with("hooks.retry"), without("retry.attempts")},
		{with("per_key.concurrency"), isNot("queue.kind", "keyed")},
		{with("per_key.rate"), isNot("queue.kind", "keyed")},
		{with("per_key.breaker"), isNot("queue.kind", "keyed")},
		{with("per_key.breaker"), without("handler error")},
		{with("breaker"), without("handler error")},
		{with("queue.max_wait"), with("kind")},
		{with("workers.adaptive"), with("workers.core")},
		{with("workers.adaptive"), without("workers.max")},
		{with("coalesce.keep"), is("queue.kind", "priority")},
		{with("coalesce.keep"), without("coalesce.by"), with("per_key.concurrency")},
		{with("coalesce.keep"), without("coalesce.by"), isNot("queue.kind", "keyed"), is("handler", "task itself")},
		{is("coalesce.keep", "latest"), with("weight.by")},
		{is("coalesce.keep", "latest"), with("coalesce.running")},
		{with("coalesce.running"), with("kind")},
		{with("batch"), is("queue.kind", "priority")},
		{with("batch"), with("kind")},
		{with("batch"), is("hooks.before", "ctx+amends")},
		{with("batch"), is("handler", "task itself", "task method")},
		{with("weight.by"), with("kind")},

		{is("workers.core", "0"), without("workers.max"), isNot("preset", "single", "cached")},
		{with("workers.state"), without("workers.start")},

		{with("timeout"), without("handler ctx")},
		{is("handler", "passed"), without("handler ctx")},
		{is("handler", "passed"), without("handler error")},
		{is("handler", "state method"), without("workers.state")},
		{is("handler", "task itself"), is("queue.by", "field")}, // a function has no fields
		{is("handler", "task itself"), is("weight.by", "field")},
		{is("handler", "task itself"), is("coalesce.by", "field")},
	},
}

// withoutFlow is the part of options that has no flow pool.
var withoutFlow = model{options.factors, append([]rule{{with("flow")}}, options.never...)}
