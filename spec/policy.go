package spec

// noOldest says, for each queue that discard-oldest does not suit, why not.
var noOldest = map[QueueKind]string{
	Synchronous: "it holds no task to discard",
	Priority:    "its head is the most urgent task, not the oldest",
	Keyed:       "it would leave a gap in the order of some other key",
}

func (p *poolReader) checkPolicy() {
	policy, queue, reject := p.keys.get("policy"), p.keys.get("queue"), p.hookKeys.get("reject")
	if p.hasOwnQueue() {
		if p.Policy != "" && p.Policy != Block && p.Policy != Abort {
			p.diags.Errorf(p.conflict(policy, p.keys.get("kind")), "policy %s does not apply to %s; write block or abort", p.Policy, kindPhrases[p.Kind])
		}
		p.refuse(reject, "remove it, and handle the error of policy: abort instead")
		return
	}
	switch {
	case p.Policy == CallerRuns && len(p.flowKeys) > 0:
		p.diags.Errorf(p.conflict(policy, p.flowKeys[0]), "policy caller-runs cannot go with %[1]s: the caller's task would bypass the queue, and so escape %[1]s; write policy: block", p.flowKeys[0].key.path)
	case p.Policy == DiscardOldest && len(p.flowKeys) > 0:
		p.diags.Errorf(p.conflict(policy, p.flowKeys[0]), "policy discard-oldest cannot go with %s: tasks wait there for more than a worker, so dropping the oldest may make no room; write policy: discard", p.flowKeys[0].key.path)
	case p.Policy == DiscardOldest && noOldest[p.Queue.Kind] != "":
		p.diags.Errorf(p.conflict(policy, queue), "policy discard-oldest cannot go with a %s queue: %s; write policy: discard, or use an array or linked queue", p.Queue.Kind, noOldest[p.Queue.Kind])
	case p.Policy == CallerRuns && p.Queue.Kind == Keyed:
		p.diags.Errorf(p.conflict(policy, queue), "policy caller-runs cannot go with a keyed queue: the caller's task would overtake others of its key; write policy: block")
	case p.Policy == Custom && !reject.written() && !p.hookKeys.broken:
		p.diags.Errorf(p.conflict(policy, p.keys.get("hooks")), "policy custom needs hooks.reject, the function that takes a task when the pool is full; add it, such as hooks: {reject: spill}")
	}
	if reject.value != nil && p.Policy != Custom && p.Policy != "" {
		p.diags.Errorf(p.conflict(reject.under(p.keys.get("hooks")), policy), "hooks.reject is never called under policy %s; write policy: custom, or remove the hook", p.Policy)
	}
}

// warnOfIdlePolicy warns of a policy stated for a pool that can never fill.
func (p *poolReader) warnOfIdlePolicy() {
	switch policy := p.keys.get("policy"); {
	case !policy.written() || p.hasOtherBound():
	case p.Queue.Capacity == Unbounded:
		p.diags.Warnf(p.conflict(policy, p.keys.get("queue")), "policy %s never applies unless an option such as pools.WithQueueCapacity sets a bound, since an unbounded queue never fills; give the queue a capacity, or remove the policy", p.Policy)
	case p.Workers.Max == Unbounded:
		p.diags.Warnf(p.conflict(policy, p.keys.get("workers")), "policy %s never applies unless an option such as pools.WithWorkers sets a bound, since a pool with unbounded workers never fills; set workers.max, or remove the policy", p.Policy)
	}
}
