package flowpool

// shortcuts says which steps a pool's tasks need and which they can skip. It follows from the spec alone, so
// it is worked out once and needs no lock.
type shortcuts struct {
	mayRefuseTasks bool // a task may have a weight or a priority that no policy can admit
	needsDetails   bool // the user's functions say more of a task than its key
	mergesInPlace  bool // a task from Execute needs no entry in the queue to merge with another
	usesBundles    bool // tasks from Execute may share one entry of the queue
	timesRuns      bool // something needs to know when each run began and ended
	ignoresSuccess bool // a task without a future only has to be counted, if it succeeds
}

func (f *Dispatcher[T, K, R]) findShortcuts() (s shortcuts) {
	spec, config := f.spec, &f.config
	hasBatches := spec.BatchSize > 0
	hasPriorities := f.keyOf != nil && !f.base.Spec().Keyed
	// Each of these has to see every task on its way, whatever its outcome.
	followsEachTask := config.Inspect || config.Stopwatch != nil || spec.MaxWait > 0 || spec.hasBreaker()

	s.mayRefuseTasks = config.Weigh != nil || f.checkKey != nil
	s.needsDetails = s.mayRefuseTasks || f.newGroup != nil
	s.mergesInPlace = !f.base.HasDropHook() && spec.MaxWait == 0
	s.timesRuns = config.Stopwatch != nil || spec.Adapts() || spec.RetryWithin > 0

	waitsInOrderOfArrival := !hasPriorities && !spec.Scheduled && spec.Coalesce == 0
	hasHooksInBatch := config.Before != nil || config.After != nil
	s.usesBundles = waitsInOrderOfArrival && !followsEachTask && !hasHooksInBatch

	// Under coalesce.running a future may join a task that has started, and under weight.rate a run can spend.
	hasRunState := hasBatches || spec.Adapts() || spec.CoalesceRunning || spec.WeightRate.N > 0
	s.ignoresSuccess = !followsEachTask && !hasRunState
	return s
}
