//go:build withpools

package contract

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

// nestedRecord is what a round has seen of one task. The round's lock guards it.
type nestedRecord struct {
	offered    bool
	runs       int  // in a batch, a run may end before the task's body is called
	hasBegun   bool // its body has been called
	isInBody   bool
	hadLastRun bool
	fate       taskFate // empty if it has run to its end
	mayNotRun  bool     // its call has given a reason for that
}

// nestedCounts is what a round has seen of all its tasks.
type nestedCounts struct {
	mu sync.Mutex

	// These count the tasks on workers: those in their bodies, and those of them that do not wait.
	begun, running           int
	begunByKey, runningByKey [2*nestedDepth + 1]int

	// earlyEnds counts the waits that may have ended early. Each may have let its task go on without a place.
	earlyEnds int
	// waitsAtLimit counts the tasks that may be waiting for another of their own group, which makes the
	// waits nest deeper than the tasks.
	waitsAtLimit int

	latest  map[nestedLine]int // the id of the ordered task that started last
	batches uint64
	states  int // started and not stopped

	closeCalled, shutdownCalled, terminated bool
	hasLongestCooldown                      bool // some breaker has opened for that long
}

// nestedLine names the tasks of one submitter and key.
type nestedLine struct {
	submitter *nestedTask
	key       int
}

func (r *nestedRound) locked(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f()
}

func (r *nestedRound) noteOffer(task *nestedTask)   { r.locked(func() { task.offered = true }) }
func (r *nestedRound) noteLastRun(task *nestedTask) { r.locked(func() { task.hadLastRun = true }) }
func (r *nestedRound) noteClose()                   { r.locked(func() { r.closeCalled = true }) }
func (r *nestedRound) noteShutdown()                { r.locked(func() { r.shutdownCalled = true }) }
func (r *nestedRound) addWaitsAtLimit(n int)        { r.locked(func() { r.waitsAtLimit += n }) }

func (r *nestedRound) noteOpening(_ int, cooldown time.Duration) {
	if cooldown == 8*nestedCooldown {
		r.locked(func() { r.hasLongestCooldown = true })
	}
}

// crashAsHung ends the process with the stacks of all goroutines, since a round that hangs cannot be ended.
func (r *nestedRound) crashAsHung(seed uint64) {
	debug.SetTraceback("all")
	panic(fmt.Sprintf("seed %d hangs, on %v: %+v", seed, r, r.Stats()))
}

func (r *nestedRound) hook(e Event) error {
	switch {
	case e.Hook == "reject":
		r.noteFate(e.ID, diverted)
	case e.Hook == "drop":
		r.noteFate(e.ID, dropped)
	case e.Hook == "after" && e.Err != nil && strings.Contains(e.Err.Error(), "worker's state"):
		r.t.Errorf("task %d: %v", e.ID, e.Err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.terminated && e.Hook != "drop" { // A Stream may drop a task that the terminated pool has refused.
		r.t.Errorf("the %s hook runs after the terminated hook", e.Hook)
	}
	switch e.Hook {
	case "start":
		r.states++
	case "stop":
		r.states--
	case "terminated":
		r.terminated = true
	}
	return nil
}

func (r *nestedRound) noteFate(id int, fate taskFate) {
	r.mu.Lock()
	defer r.mu.Unlock()
	task := r.tasks[id]
	if task.fate != "" || task.hadLastRun || task.runs > 0 && !r.Flow {
		r.t.Errorf("task %d is %s, after %+v", id, fate, task.nestedRecord)
	}
	task.fate = fate
}

func (r *nestedRound) noteBatch(tasks []Task) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.batches++
	for _, task := range tasks {
		r.noteRunLocked(r.tasks[task.ID])
	}
}

func (r *nestedRound) noteRunLocked(task *nestedTask) {
	if task.fate != "" || task.hadLastRun || task.isInBody {
		r.t.Errorf("task %d runs, after %+v", task.id, task.nestedRecord)
	}
	task.runs++
	if !r.HasKeys() || r.keyConcurrency > 1 || !task.ordered || task.runs > 1 {
		return
	}
	line := nestedLine{task.submitter, task.key}
	if r.latest[line] > task.id {
		r.t.Errorf("task %d starts after task %d, which has its key and came later", task.id, r.latest[line])
	}
	r.latest[line] = task.id
}

// noteBegin returns the number of the run, counted from 1, and whether the body is called for the first time.
func (r *nestedRound) noteBegin(caller nestedCaller) (run int, isFirstBody bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	task := caller.task
	if !r.Batch {
		r.noteRunLocked(task)
	}
	isFirstBody = !task.hasBegun
	task.hasBegun = true
	task.isInBody = true
	if caller.inside {
		r.addBegunLocked(task, 1)
		r.addRunningLocked(task, 1)
	}
	return task.runs, isFirstBody
}

func (r *nestedRound) noteEnd(caller nestedCaller) {
	r.mu.Lock()
	defer r.mu.Unlock()
	caller.task.isInBody = false
	if caller.inside {
		r.addBegunLocked(caller.task, -1)
		r.addRunningLocked(caller.task, -1)
	}
}

func (u nestedUse) noteWait() {
	if u.caller.inside {
		u.locked(func() { u.addRunningLocked(u.caller.task, -1) })
	}
}

func (u nestedUse) noteResume() {
	if !u.caller.inside {
		return
	}
	endedEarly := u.call.way == nestedInvokeAny || u.ctx.Err() != nil
	u.mu.Lock()
	defer u.mu.Unlock()
	if endedEarly {
		u.earlyEnds++
	}
	u.addRunningLocked(u.caller.task, 1)
}

// extraPlacesLocked returns by how many the running tasks may pass a limit.
func (r *nestedRound) extraPlacesLocked() int {
	if !r.endsWaitsEarly {
		return 0
	}
	return r.earlyEnds
}

func (r *nestedRound) addBegunLocked(task *nestedTask, change int) {
	r.begun += change
	r.begunByKey[task.key] += change
	if change < 0 {
		return
	}
	most := (r.maxWorkers + r.extraPlacesLocked()) * nestedDepth
	if !r.HasKeys() && !r.Batch && r.begun > most+r.waitsAtLimit*nestedDepth {
		r.t.Errorf("%d tasks have begun with task %d, want at most %d", r.begun, task.id, most)
	}
	if n := r.begunByKey[task.key]; r.HasKeys() && r.keyConcurrency == 1 && n > 1 {
		r.t.Errorf("%d tasks of the key %d have begun with task %d", n, task.key, task.id)
	}
}

func (r *nestedRound) addRunningLocked(task *nestedTask, change int) {
	r.running += change
	r.runningByKey[task.key] += change
	if change < 0 {
		return
	}
	extra := r.extraPlacesLocked()
	if r.running > r.maxWorkers+extra {
		r.t.Errorf("%d tasks run with task %d, after %d waits that ended early", r.running, task.id, extra)
	}
	if n := r.runningByKey[task.key]; r.HasKeys() && n > r.keyConcurrency+extra {
		r.t.Errorf("%d tasks of the key %d run with task %d, after %d waits that ended early", n, task.key, task.id, extra)
	}
}

// checkNoWaitForRoom is told how long a submission took. One from inside with another ctx than the
// handler's may wait until the pool has found out who made it.
func (u nestedUse) checkNoWaitForRoom(took time.Duration) {
	isDescendant := u.caller.own && u.call.ctx != nestedBackground && !u.NoContext
	if isDescendant && took > 0 {
		u.t.Errorf("task %d waited %v for room", u.caller.task.id, took)
	}
}

// noteSubmission is told the error of a call that does not wait for its task.
func (u nestedUse) noteSubmission(id int, err error) {
	if err == nil {
		return
	}
	u.noteJointOutcome(u.tasks[id:id+1], err, false)
	u.noteFate(id, refused)
}

func (u nestedUse) noteOutcome(id, result int, err error) {
	if err == nil && result != id && !u.mayMerge(u.tasks[id], u.tasks[result]) {
		u.t.Errorf("task %d has the result %d", id, result)
	}
	u.noteJointOutcome(u.tasks[id:id+1], err, false)
}

func (r *nestedRound) mayMerge(a, b *nestedTask) bool {
	return r.Coalesce != "" && a.key == b.key && (!r.ByGroup || a.group() == b.group())
}

// noteJointOutcome checks an error that may be that of any of the tasks. gaveUp says that the call has
// cancelled those that were left.
func (u nestedUse) noteJointOutcome(tasks []*nestedTask, err error, gaveUp bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	closeMayRefuse := u.closeCalled && u.awaitsDelayedTask()
	mustAccept := u.caller.own && !u.shutdownCalled && !closeMayRefuse
	// The refusal of an outsider's task ends its group, and is then the cause in the contexts below that.
	isInherited := errors.Is(context.Cause(u.ctx), pools.ErrShutdown)
	if errors.Is(err, pools.ErrShutdown) && mustAccept && !isInherited {
		u.t.Errorf("a call of the way %d by task %d, for task %d, returned %v", u.call.way, u.caller.task.id, tasks[0].id, err)
	}
	hasCallersKey := func(task *nestedTask) bool { return u.HasKeys() && task.key == u.caller.task.key }
	mayDeadlock := u.caller.inside && slices.ContainsFunc(tasks, hasCallersKey)
	if errors.Is(err, pools.ErrDeadlock) && !mayDeadlock {
		u.t.Errorf("a wait of the way %d by task %d, for task %d, returned %v", u.call.way, u.caller.task.id, tasks[0].id, err)
	}
	reasons := []error{
		pools.ErrShutdown, pools.ErrDeadlock, pools.ErrRejected, pools.ErrDiscarded, pools.ErrExpired,
		context.Canceled, context.DeadlineExceeded,
	}
	if gaveUp || slices.ContainsFunc(reasons, func(reason error) bool { return errors.Is(err, reason) }) {
		for _, task := range tasks {
			task.mayNotRun = true
		}
	}
}

func (u nestedUse) awaitsDelayedTask() bool { return u.call.way == nestedSchedule && u.call.delay > 0 }

// nestedErrorsByIndex takes the error of InvokeAll apart.
func nestedErrorsByIndex(err error) map[int]error {
	byIndex := map[int]error{}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, part := range joined.Unwrap() {
			if failure, ok := errors.AsType[*pools.TaskError](part); ok {
				byIndex[failure.Index] = failure.Err
			}
		}
	}
	return byIndex
}

func (r *nestedRound) checkClose(caller nestedCaller, err error) {
	if (err == pools.ErrDeadlock) != caller.inside { //nolint:errorlint // an IncompleteError may wrap that of a task
		r.t.Errorf("Close returned %v; from inside: %t", err, caller.inside)
	}
}

func (r *nestedRound) snapshot() pools.Stats {
	s := r.Stats()
	if !balanced(s) || s.Active > s.Workers && !r.Batch || s.Weight < 0 || s.BackingOff > s.Queued {
		r.t.Errorf("impossible snapshot %+v", s)
	}
	return s
}

// audit checks, once the pool has terminated, that each task has a fate, and that Stats agrees with those.
func (r *nestedRound) audit() {
	shedsUnseen := !outerHooks(r.Variant) && (r.Coalesce != "" || policy(variant.Discard, variant.DiscardOldest)(r.Variant))
	// Each round ends with a shutdown, which does not wait for a breaker beyond its longest cooldown.
	mayFailBehindBreaker := r.hasLongestCooldown
	var offered, runs, started, finished uint64
	var failedInQueue uint64 // at most
	fates := map[taskFate]uint64{}
	for _, task := range r.tasks {
		if !task.offered {
			continue
		}
		offered++
		runs += uint64(task.runs)
		fates[task.fate]++
		if task.runs > 0 {
			started++
		}
		if task.hadLastRun {
			finished++
		}
		// A panic of one task ends all those of its batch.
		hasEnded := task.hadLastRun || task.fate != "" || r.Batch && task.runs > 0
		// A shutdown ends the retries of a task.
		mayBeCutShort := task.runs > 0 && r.shutdownCalled
		switch {
		case task.fate == "" && !task.hadLastRun && mayFailBehindBreaker:
			failedInQueue++
		case !hasEnded && !task.mayNotRun && !shedsUnseen && !mayBeCutShort:
			r.t.Errorf("task %d has no fate, after %+v", task.id, task.nestedRecord)
		}
	}
	s := r.snapshot()
	completed := s.Completed + s.CallerRuns
	for what, ok := range map[string]bool{
		"what is left": s.Active+s.Queued+s.Blocked+s.Workers == 0 && s.Weight == 0 && r.states == 0,
		"Accepted":     s.Accepted+s.Rejected+s.CallerRuns <= offered,
		"Completed":    completed >= finished && completed <= started+failedInQueue,
		"Retried":      completed+s.Retried >= runs && completed+s.Retried <= runs+failedInQueue,
		"Dropped":      s.Dropped >= fates[handedBack] && (!outerHooks(r.Variant) || s.Dropped <= fates[dropped]+fates[handedBack]),
		"Batches":      s.Batches == r.batches,
	} {
		if !ok {
			r.t.Errorf("%s is wrong in %+v, after %d offers, %d runs and the fates %v; %d tasks started, %d finished, and %d states are left",
				what, s, offered, runs, fates, started, finished, r.states)
		}
	}
}
