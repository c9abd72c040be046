//go:build withpools

package contract

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

// history is what a flood has seen of one task.
type history struct {
	plan
	refusal error  // what the call that submitted it returned
	unread  Future // its future, if nobody reads that before Close

	// The lock of floodProtections guards these two.
	submittedAt time.Time
	run         *floodRun // its latest

	batch         atomic.Pointer[[]Task] // of its latest run
	succeeded     atomic.Bool            // its latest run has, and no other task has failed their batch
	failedPeriods atomic.Int32           // those that another period has followed

	runs, retries atomic.Int32
	running       atomic.Bool
	over          atomic.Bool // it has had a run that must be its last
	failed        atomic.Bool // its latest run returned an error
	afterFailed   atomic.Bool // its after hook has panicked or exited
	reported      atomic.Bool
	owed          atomic.Bool // its future settled with no run and no fate, so a stop must return it
	fate          atomic.Value
}

// taskFate is how a task ends. The last three are known only once the round is over.
type taskFate string

const (
	dropped    taskFate = "dropped"
	expired    taskFate = "expired"
	merged     taskFate = "merged"
	diverted   taskFate = "diverted by the policy"
	handedBack taskFate = "handed back"
	cutShort   taskFate = "interrupted by Drain"
	drained    taskFate = "returned by Drain, in a period or between two"
	refused    taskFate = "refused"
	completed  taskFate = "completed"
	repeated   taskFate = "ended during a period"
)

func (f *flood) noteFate(id int, now taskFate) {
	if earlier := f.tasks[id].fate.Swap(now); earlier != nil {
		f.t.Errorf("task %d is %s, and %s too", id, earlier, now)
	}
}

func (f *flood) noteDrained(id int) {
	switch h := &f.tasks[id]; {
	case h.way.periodic():
		f.noteFate(id, drained)
	case h.runs.Load() > h.retries.Load():
		f.noteFate(id, cutShort)
	default:
		f.noteFate(id, handedBack)
	}
}

// noteRun is told the attempt, or 0 for a task of a batch.
func (f *flood) noteRun(id, attempt int) {
	h := &f.tasks[id]
	run := h.runs.Add(1)
	if fate := h.fate.Load(); fate != nil || h.over.Load() {
		f.t.Errorf("task %d has run %d after its end; its fate is %v", id, run, fate)
	}
	lastSucceeded := h.succeeded.Swap(false)
	if h.way.periodic() && run > 1 && attempt == 1 && !lastSucceeded {
		h.failedPeriods.Add(1)
	}
	unannounced := outerHooks(f.Variant) && h.retries.Load() != run-1
	if own := !h.way.periodic() && f.Coalesce == ""; own && (unannounced || attempt != 0 && attempt != int(run)) {
		f.t.Errorf("run %d of task %d is attempt %d, after %d calls of the retry hook", run, id, attempt, h.retries.Load())
	}
	// A task of a batch may be retried after those behind it have succeeded.
	// A task that merges by its group takes the place of an earlier one.
	if f.HasKeys() && !f.ByGroup && f.concurrency == 1 && h.way < bySchedule && (run == 1 || !f.Batch) {
		if before := f.latest[id/stormTasksEach][h.key].Swap(int64(id)); before > int64(id) {
			f.t.Errorf("run %d of task %d follows task %d, which has its key and came later", run, id, before)
		}
	}
}

// noteRunEnd is told whether the task's body has returned. If not, it fails its whole batch.
func (f *flood) noteRunEnd(id int, err error, returned bool) {
	h := &f.tasks[id]
	f.noteBodyEnd(id, returned)
	h.failed.Store(err != nil)
	h.succeeded.Store(returned && err == nil)
	if batch := h.batch.Load(); batch != nil && !returned {
		for _, task := range *batch {
			f.tasks[task.ID].succeeded.Store(false)
		}
	}
}

func (f *flood) noteBatch(tasks []Task) {
	f.batches.Add(1)
	f.checkStart(idsOf(tasks)...)
	weight := 0
	for _, task := range tasks {
		f.noteRun(task.ID, 0)
		f.tasks[task.ID].batch.Store(&tasks)
		if weight += task.Weight; f.HasKeys() && task.Key != tasks[0].Key {
			f.t.Errorf("the batch %v mixes keys", idsOf(tasks))
		}
	}
	if len(tasks) > floodBatch || f.HasBatchWeight() && weight > variant.BatchWeight {
		f.t.Errorf("the batch %v weighs %d", idsOf(tasks), weight)
	}
}

// hold counts a task as running until the function that it returns is called.
func (f *flood) hold(id int) (release func()) {
	h := &f.tasks[id]
	if h.running.Swap(true) {
		f.t.Errorf("two runs of task %d overlap", id)
	}
	if n := int(f.holders[h.key].Add(1)); n > f.concurrency && f.HasKeys() {
		f.t.Errorf("%d tasks hold the key %d", n, h.key)
	}
	return func() {
		f.holders[h.key].Add(-1)
		h.running.Store(false)
	}
}

func (f *flood) noteHook(e Event) {
	if f.ended.Load() {
		f.t.Errorf("the %s hook runs after the terminated hook", e.Hook)
	}
	switch {
	case e.Hook == "reject" || e.Hook == "drop" && errors.Is(e.Err, pools.ErrDiscarded):
		f.noteFate(e.ID, diverted)
	case e.Hook == "drop" && errors.Is(e.Err, pools.ErrCoalesced):
		f.noteFate(e.ID, merged)
	case e.Hook == "drop" && errors.Is(e.Err, pools.ErrExpired):
		f.noteFate(e.ID, expired)
	case e.Hook == "drop":
		f.noteFate(e.ID, dropped)
	case e.Hook == "retry":
		f.tasks[e.ID].retries.Add(1)
	case e.Hook == "error":
		f.tasks[e.ID].reported.Store(true)
	case e.Hook == "start":
		f.states.Add(1)
	case e.Hook == "stop":
		f.states.Add(-1)
	case e.Hook == "terminated":
		f.ended.Store(true)
	}
}

// noteOutcome checks a future that has just settled. prevented is what Cancel said.
func (f *flood) noteOutcome(id, result int, err error, prevented bool) {
	h := &f.tasks[id]
	fate := h.fate.Load()
	ctxEnded := errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
	ok := !prevented || ctxEnded
	f.checkOutcomeIsOwn(id, result, err)
	switch {
	case h.way.periodic():
		ok = ok && err != nil && !h.running.Load()
	case f.Coalesce != "": // it may have the outcome of another task of its merge class, or have left its own to others
		ok = ok && (err != nil || f.tasks[result].over.Load() && !f.tasks[result].running.Load())
	case err == nil:
		ok = ok && result == id && fate == nil && h.over.Load() && !h.running.Load()
	case f.Hooks == variant.NoHooks:
		ok = ok && !h.running.Load() && !h.succeeded.Load()
	case prevented:
		ok = ok && fate == dropped && errors.Is(err, errPlanned) == (h.runs.Load() > 0)
	case errors.Is(err, pools.ErrExpired):
		ok = fate == expired && h.runs.Load() == 0
	case fate == nil && h.runs.Load() == 0 && errors.Is(err, errPlanned):
		ok = f.mayFailBehindBreaker()
	case fate == nil && h.runs.Load() == 0: // only the caller of a stop learns of a fate after the future
		h.owed.Store(true)
		ok = errors.Is(err, pools.ErrShutdown) || f.drains.Load() && ctxEnded
	default:
		ok = !h.running.Load()
	}
	if !ok {
		f.t.Errorf("task %d has the outcome %d, %v after %d runs, with the fate %v; Cancel returned %v", id, result, err, h.runs.Load(), fate, prevented)
	}
}

func (f *flood) snapshot() pools.Stats {
	s, perWorker := f.Stats(), 1
	if f.Batch {
		perWorker = floodBatch
	}
	if !balanced(s) || s.LargestWorkers > stormMaxWorkers || s.Active > s.Workers*perWorker ||
		s.Active+s.Queued > stormMaxWorkers*perWorker+floodCapacity ||
		s.BackingOff < 0 || s.BackingOff > s.Queued || s.Coalesced+s.Expired > s.Dropped ||
		s.Weight < 0 || s.Weight > floodWeightLimit || s.Weight > 0 && s.Active+s.Queued == 0 || s.Paused && s.State != pools.Running {
		f.t.Errorf("impossible snapshot %+v", s)
	}
	if s.Limit < 1 || s.Limit > s.Max || s.Limit != s.Max && !f.Adaptive || s.Broken < 0 || s.Broken > f.breakers() {
		f.t.Errorf("impossible Limit or Broken in %+v", s)
	}
	return s
}

// breakers returns how many the pool can have.
func (f *flood) breakers() int {
	switch {
	case !f.Protected:
		return 0
	case f.HasKeys():
		return 1 + stormKeys
	default:
		return 1
	}
}

// mayHaveEndedInQueue reports whether a shutdown may have completed a task that was waiting behind a breaker,
// or as pools.RetryAfter had asked. Its last run, if it had one, then counts both as retried and as completed.
func (f *flood) mayHaveEndedInQueue(h *history) bool {
	runs := h.runs.Load()
	// Where a merge class has several runs at a time, two retries may merge.
	toldToWait := f.Coalesce == variant.Latest && (runs == 0 || f.ByGroup) || h.asksForDelay(int(runs))
	return (f.shutsDown.Load() && toldToWait || f.mayFailBehindBreaker()) && h.retries.Load() == runs
}

// conclude returns the one fate of a task, once the pool has terminated.
func (f *flood) conclude(id int) taskFate {
	h := &f.tasks[id]
	runs, retries := h.runs.Load(), h.retries.Load()
	// The error of a call that waits may also be that of a task which was admitted.
	waited := h.way == byCall || h.way == byInvokeAll
	switch unseen := h.fate.Load() == nil; {
	case h.refusal != nil && (!waited || unseen && runs == 0 && !errors.Is(h.refusal, errPlanned)):
		f.noteFate(id, refused)
	case unseen && h.way.periodic():
		f.noteFate(id, repeated)
	case unseen:
		f.noteFate(id, completed)
	}

	end := h.fate.Load().(taskFate)
	// A caller of Execute that has expired leaves its task to the others that have merged with it.
	mayHaveLeft := f.Coalesce != "" && f.protections.sheds
	needsReport := h.way < bySubmit && !mayHaveLeft
	var ok bool
	switch end {
	case refused, diverted:
		ok = runs == 0
	case completed, repeated:
		lost := needsReport && h.failed.Load() && !h.reported.Load()
		ok = runs > 0 && !lost
		if runs == 0 && f.mayHaveEndedInQueue(h) { // it has the failure of a probe, or of a task that it has merged into
			ok = !needsReport || h.reported.Load()
		}
	case expired:
		ok = runs == 0 || f.Coalesce != "" && runs == retries
	case cutShort: // the handler's error is not reported, but the hook's is, unless a future has it
		due, reported := h.afterFailed.Load(), h.reported.Load()
		ok = runs == retries+1 && h.failed.Load() && (reported == due || due && !needsReport)
	default:
		ok = h.way.periodic() || runs == retries && !h.over.Load()
	}
	if !ok || h.owed.Load() && end != handedBack {
		f.t.Errorf("task %d is %s, after %d runs and %d calls of the retry hook, with the plan %+v; reported: %v",
			id, end, runs, retries, h.plan, h.reported.Load())
	}
	return end
}

// audit compares the fates with what the terminated pool has counted.
func (f *flood) audit() {
	fates := map[taskFate]uint64{}
	var runs, retries, periodicRuns, unoffered, endedInQueue, abandoned uint64
	for id := range f.tasks {
		h, end := &f.tasks[id], f.conclude(id)
		fates[end]++
		runs, retries = runs+uint64(h.runs.Load()), retries+uint64(h.retries.Load())
		if end == completed && f.mayHaveEndedInQueue(h) {
			endedInQueue++
		}
		// A call that has given up looks refused, if its task has then failed for others without a run.
		if end == refused && f.Coalesce != "" && f.mayFailBehindBreaker() && (h.way == byCall || h.way == byInvokeAll) {
			abandoned++
		}
		if h.way.periodic() {
			periodicRuns += uint64(h.runs.Load())
		} else if end == refused && h.way == byInvokeAll {
			unoffered++ // a bulk call may give up before it asks the pool
		}
	}
	s, turnedAway := f.snapshot(), fates[refused]+fates[diverted]
	finished, unrun := fates[completed]+fates[cutShort], fates[dropped]+fates[expired]+fates[merged]+fates[handedBack]
	for what, ok := range map[string]bool{
		"what is left": s.Active+s.Queued+s.Blocked+s.Workers == 0 && f.states.Load() == 0,
		"Completed":    s.Completed >= finished && s.Completed <= finished+periodicRuns+abandoned,
		"Retried":      s.Completed+s.Retried >= runs && s.Completed+s.Retried <= runs+endedInQueue+abandoned && s.Retried <= retries,
		"Dropped":      s.Dropped >= unrun && s.Dropped <= unrun+fates[drained],
		"Coalesced":    s.Coalesced == fates[merged],
		"Expired":      s.Expired == fates[expired],
		"Rejected":     s.Rejected <= turnedAway && s.Rejected+unoffered+abandoned >= turnedAway,
		"Batches":      s.Batches == f.batches.Load(),
	} {
		if !ok {
			f.t.Errorf("%s is wrong in %+v, after %d runs, %d calls of the retry hook and the fates %v", what, s, runs, retries, fates)
		}
	}
}
