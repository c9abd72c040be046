//go:build withpools

package contract

import (
	"context"
	"errors"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

// lossCount is what one call of Close has counted.
type lossCount struct{ failed, dropped int }

func (f *flood) countLosses() lossCount {
	err := f.Close()
	if err == nil {
		return lossCount{}
	}
	incomplete, ok := errors.AsType[*pools.IncompleteError](err)
	if !ok || incomplete.First == nil || incomplete.Failed+incomplete.Dropped == 0 {
		f.t.Fatalf("Close returned %#v", err)
	}
	return lossCount{int(incomplete.Failed), int(incomplete.Dropped)}
}

// noteRead is told each error that a submitter gets. The submitters of a merged task get the same value.
func (f *flood) noteRead(err error) {
	if ofTask, ok := errors.AsType[*pools.TaskError](err); ok {
		err = ofTask.Err
	}
	_, panicked := errors.AsType[*pools.PanicError](err)
	if f.calm && (panicked || errors.Is(err, errPlanned)) && !errors.Is(err, pools.ErrShutdown) {
		f.failuresRead.Store(err, true)
	}
}

// auditLosses closes the pool and accounts for all that Close counts. It reads the futures that are
// left one by one, to see what each takes off the count, and then explains the rest.
func (f *flood) auditLosses() {
	count := f.countLosses()
	f.checkAgainstStats(count)
	for id := range f.tasks {
		future := f.tasks[id].unread
		if future == nil {
			continue
		}
		result, err := future.Get(background)
		f.noteRead(err)
		f.noteOutcome(id, result, err, false)
		left := f.countLosses()
		told := lossCount{count.failed - left.failed, count.dropped - left.dropped}
		if h := &f.tasks[id]; !f.explainsLoss(h, err, told) {
			f.t.Errorf("task %d has the error %v after %d runs, and the fate %v, yet reading it took %+v off Close's count",
				id, err, h.runs.Load(), h.fate.Load(), told)
		}
		count = left
	}
	f.checkAgainstStats(count)
	least, most := f.unwatchedFailures()
	if count.dropped != 0 || count.failed < least || count.failed > most {
		f.t.Errorf("with every future read, Close counts %+v, want from %d to %d failures", count, least, most)
	}
}

// checkAgainstStats demands, in a calm round, that each failure has been read or is counted.
func (f *flood) checkAgainstStats(count lossCount) {
	if !f.calm || f.Batch { // whose tasks may share one error
		return
	}
	read := 0
	for range f.failuresRead.Range {
		read++
	}
	if failed := int(f.Stats().Failed); count.failed != failed-read {
		f.t.Errorf("Close counts %+v, when %d tasks have failed and %d of those were read", count, failed, read)
	}
}

// explainsLoss reports whether told is what a task counted for, until its future gave err.
func (f *flood) explainsLoss(h *history, err error, told lossCount) bool {
	none, failure, drop := told == lossCount{}, told == lossCount{failed: 1}, told == lossCount{dropped: 1}
	mayBeDrop := f.Hooks == variant.NoHooks && (errors.Is(err, context.DeadlineExceeded) || errors.Is(err, pools.ErrShutdown))
	switch {
	case err == nil:
		return none
	case f.Coalesce != "": // another of its futures may have been read
		return none || failure || drop && mayBeDrop
	case h.fate.Load() != nil || h.reported.Load(): // a hook or the caller of a stop has got it
		return none
	case h.runs.Load() == 0 && errors.Is(err, errPlanned): // it has failed behind a breaker
		return failure
	case h.runs.Load() == 0:
		return drop
	default: // its context may have ended in a run, or in a back-off
		return failure || drop && mayBeDrop && !h.over.Load()
	}
}

// unwatchedFailures returns the bounds on the failures that no future could deliver and no hook got.
// They are equal unless tasks merge or repeat.
func (f *flood) unwatchedFailures() (least, most int) {
	if outerHooks(f.Variant) {
		return 0, 0
	}
	for id := range f.tasks {
		h := &f.tasks[id]
		lastFailed := h.runs.Load() > 0 && !h.succeeded.Load()
		switch {
		case h.way.periodic():
			least += int(h.failedPeriods.Load())
			most += int(h.failedPeriods.Load())
			if lastFailed {
				most++ // unless it was cancelled meanwhile, or was to be retried
			}
		case f.Coalesce != "":
			if lastFailed {
				most++ // if an Execute and no future has merged with it
			}
		case h.way < bySubmit && h.refusal == nil && h.fate.Load() == nil && !h.succeeded.Load():
			least++
			most++
		}
	}
	return least, most
}
