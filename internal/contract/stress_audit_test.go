//go:build withpools

package contract

import (
	"errors"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

// auditLosses closes the pool, and checks that Close counts each task that did not succeed and of
// which nobody was told, and no other. It then reads the outcomes that were left unread, which
// must take exactly those tasks out of the count.
func (s *storm) auditLosses() {
	before := s.countedByClose()
	for id := range s.errands {
		if e := &s.errands[id]; e.unread != nil {
			e.outcome = e.unread()
		}
	}
	after := s.countedByClose()

	var wantBefore, wantAfter losses
	for id := range firstStreamed + s.taken {
		lost := s.lossOf(id)
		wantBefore.Failed += lost.Failed
		wantBefore.Dropped += lost.Dropped
		if s.errands[id].unread == nil {
			wantAfter.Failed += lost.Failed
			wantAfter.Dropped += lost.Dropped
		}
	}
	if !outerHooks(s.Variant) {
		wantBefore.Failed += uint64(s.series.failures)
		wantAfter.Failed += uint64(s.series.failures)
	}
	if before != wantBefore || after != wantAfter {
		s.t.Errorf("Close counts %+v and, once all is read, %+v; want %+v and %+v", before, after, wantBefore, wantAfter)
	}
}

// countedByClose returns the counts in the error of Close.
func (s *storm) countedByClose() losses {
	err := s.Close()
	if err == nil {
		return losses{}
	}
	lost, ok := errors.AsType[*pools.IncompleteError](err)
	if !ok || lost.First == nil {
		s.t.Fatalf("Close returned %#v", err)
	}
	return losses{Failed: lost.Failed, Dropped: lost.Dropped}
}

// lossOf returns what a task adds to the count of the first Close.
func (s *storm) lossOf(id int) losses {
	e := &s.errands[id]
	switch {
	case e.told || e.returned.Load() || e.deliveries.Load() > 0:
		return losses{}
	case e.failed.Load() || e.crashed.Load():
		return losses{Failed: 1}
	case s.fates[id].Load() > 0: // it succeeded, was refused, or went to a hook
		return losses{}
	case s.wasShed(id):
		return losses{}
	case e.inBulk && e.unread != nil: // its group never got it past a shutdown
		return losses{}
	default:
		return losses{Dropped: 1}
	}
}

// wasShed reports whether the policy explains that a task has no fate.
func (s *storm) wasShed(id int) bool {
	e := &s.errands[id]
	discards := policy(variant.Discard, variant.DiscardOldest)(s.Variant) && !outerHooks(s.Variant)
	return discards && (!e.watched.Load() || errors.Is(e.outcome, pools.ErrDiscarded))
}

// auditFate checks that a task ran, was refused, was returned or was dropped, and only one of these.
func (s *storm) auditFate(id int) {
	e := &s.errands[id]
	// No hook sees a drop in a pool that has none, nor a bulk call's refusal.
	mayBeUnseen := !outerHooks(s.Variant) || e.inBulk
	isExplained := e.outcome != nil || s.wasShed(id) || id >= firstStreamed && !e.told
	if n := s.fates[id].Load(); n > 1 || n == 0 && (!mayBeUnseen || !isExplained) {
		s.t.Errorf("task %d has %d fates", id, n)
	}
	// A task that a worker skips during a Drain settles with its context's error, and is returned later.
	if e.early.Load() && !e.drained.Load() {
		s.t.Errorf("the future of task %d settled before the task had a fate", id)
	}
	needsHook := outerHooks(s.Variant) && e.failed.Load() && !e.watched.Load()
	if n := e.deliveries.Load(); n > 1 || n == 0 && needsHook {
		s.t.Errorf("the failure of task %d was reported or returned %d times", id, n)
	}
}

func (s *storm) auditStats() {
	got := s.snapshot()
	surplus := int(got.Accepted+got.Rejected+got.CallerRuns) - (firstStreamed + s.taken + s.series.runs)
	// A periodic task counts once for each run, and once more if it was refused or ended in the queue.
	isCounted := surplus == 0 || surplus == 1 && s.series.offered
	isEmpty := got.Active+got.Queued+got.Blocked+got.Workers == 0 && s.states.Load() == 0
	if got.Completed+got.CallerRuns != s.runs.Load() || !isCounted || !isEmpty {
		s.t.Errorf("%d tasks ran and %d states are left, with %+v", s.runs.Load(), s.states.Load(), got)
	}
}
