package poolimpl

import "github.com/poolgen/poolgen/runtime/pools"

// OnStats registers a function that adds to each snapshot, under the lock. Only a constructor may call
// it.
func (l *Lifecycle) OnStats(describe func(*pools.Stats)) {
	l.describers = append(l.describers, describe)
}

// Stats returns a consistent snapshot.
func (l *Lifecycle) Stats() pools.Stats {
	l.Lock()
	defer l.Unlock()
	s := &l.snapshot
	*s = pools.Stats{
		State:          l.State(),
		Core:           l.Core,
		Max:            l.Max,
		Limit:          l.Limit(),
		QueueCapacity:  l.Capacity,
		Workers:        l.Workers(),
		LargestWorkers: l.largest,
		Active:         l.Active,
		Queued:         l.Queued,
		Blocked:        l.blocked.Len(),
		Accepted:       uint64(l.Active+l.Queued) + l.Completed + l.Dropped,
		Completed:      l.Completed,
		Failed:         l.Failed,
		Dropped:        l.Dropped,
		Rejected:       l.Rejected,
		CallerRuns:     l.callerRuns,
		Missed:         l.missed,
	}
	l.workerSet.Describe(s)
	for _, describe := range l.describers {
		describe(s)
	}
	return *s
}

// CountFinished counts a job that a worker has skipped, or has run with the outcome err. It runs under the lock.
func (l *Lifecycle) CountFinished(skipped bool, err error) {
	if skipped {
		l.Dropped++
		return
	}
	l.Completed++
	if err != nil {
		l.Failed++
	}
}
