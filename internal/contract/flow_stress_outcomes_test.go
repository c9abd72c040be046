//go:build withpools

package contract

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

// plannedFailure is the error of a run in a flood. It wraps errPlanned.
type plannedFailure struct{ id, run int }

func (e *plannedFailure) Error() string {
	return fmt.Sprintf("run %d of task %d: %v", e.run, e.id, errPlanned)
}

func (e *plannedFailure) Unwrap() error { return errPlanned }

// checkOutcomeIsOwn demands that a caller gets the outcome of its own task, or of one that it has merged
// with, and that it expires only after its own wait.
func (f *flood) checkOutcomeIsOwn(id, result int, err error) {
	if errors.Is(err, pools.ErrExpired) {
		f.checkExpiry(id)
	}
	failure, failed := errors.AsType[*plannedFailure](err)
	if failed && f.mergeClassOf(failure.id) != f.mergeClassOf(id) && !f.mayFailBehindBreaker() {
		f.t.Errorf("task %d has the error %v", id, err)
	}
	if err != nil {
		return
	}
	p := &f.protections
	p.mu.Lock()
	defer p.mu.Unlock()
	run := f.tasks[result].run
	if run == nil || f.mergeClassOf(result) != f.mergeClassOf(id) {
		f.t.Errorf("task %d has the result %d", id, result)
		return
	}
	lastChance := run.began
	if f.JoinsRunning {
		lastChance = run.ended
	}
	if submitted := f.tasks[id].submittedAt; submitted.After(lastChance) {
		f.t.Errorf("task %d, which was submitted at %v, has the result of the run %+v", id, submitted, run)
	}
}

func (f *flood) checkExpiry(id int) {
	p := &f.protections
	p.mu.Lock()
	defer p.mu.Unlock()
	submitted := f.tasks[id].submittedAt
	if waited := time.Since(submitted); !f.HasMaxWait() || waited < slices.Min(p.maxWait.since(submitted)) {
		f.t.Errorf("task %d expires %v after its submission", id, waited)
	}
}

// mayFailBehindBreaker reports whether a shutdown may have failed waiting tasks with the error of a probe.
func (f *flood) mayFailBehindBreaker() bool {
	p := &f.protections
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.hasReachedLongestCooldown && (f.shutsDown.Load() || f.drains.Load())
}
