//go:build withpools

package contract

import (
	"context"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

// The most that a flood's options ever allow.
const (
	floodCapacity    = 12
	floodBatch       = 4
	floodWeightLimit = 30
)

const floodGroupsPerKey = 5

// flood is one round of the stress test of flow pools: a storm in which every limit binds, and
// keeps changing. What it demands is in the other files whose names begin with flow_stress.
type flood struct {
	Pool
	Variant
	t *testing.T

	// calm leaves out whatever makes the fate of a task uncertain in a pool without hooks: periodic
	// tasks, submitters that give up, Drain and runtime.Goexit.
	calm        bool
	concurrency int // the most that a key is ever allowed
	tasks       [stormSubmitters * stormTasksEach]history

	holders   [stormKeys]atomic.Int32
	latest    [stormSubmitters][stormKeys]atomic.Int64 // the id that started last
	batches   atomic.Uint64
	states    atomic.Int32 // started and not stopped
	shutsDown atomic.Bool  // Shutdown has been called
	drains    atomic.Bool  // Drain has been called
	ended     atomic.Bool  // the terminated hook has run

	configuring sync.Mutex // keeps the notes of options in the order in which the pool gets them
	protections floodProtections

	failuresRead sync.Map // has as keys the errors of runs that the submitters have got
}

func TestFlowStress(t *testing.T) {
	chosen := slices.DeleteFunc(slices.Clone(variant.Subjects), func(s Subject) bool { return !s.Flow || s.Crash })
	needPool(t, len(chosen) > 0)
	eachSeed(t, 8*len(chosen), func(t *testing.T, seed uint64) int {
		subject := chosen[seed%uint64(len(chosen))]
		// A deadlock in the bubble is a panic, which would not say where it happened.
		finished := false
		defer func() {
			if !finished || t.Failed() {
				t.Logf("seed %d, on %v", seed, subject)
			}
		}()
		synctest.Test(t, func(t *testing.T) { (&flood{Variant: subject.Variant, t: t}).run(subject, seed) })
		finished = true
		return stormSubmitters * stormTasksEach
	})
}

func (f *flood) run(subject Subject, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	if f.concurrency = 1; (f.Coalesce == "" || f.ByGroup) && random.IntN(2) == 0 {
		f.concurrency = 3
	}
	f.calm = f.Hooks == variant.NoHooks && random.IntN(2) == 0
	for id := range f.tasks {
		f.tasks[id].plan = f.plan(random)
	}
	f.protections.init(f.Protected && random.IntN(4) > 0)
	opts := f.noteOptions(f.limits(random))
	opts = append(opts, pools.WithLogger(breakerLogger(f.noteOpening)))
	start := time.Now()
	var err error
	f.Pool, err = subject.New(&variant.Probe{On: f.hook}, opts)
	if err != nil {
		f.t.Fatal(err)
	}

	var submitters sync.WaitGroup
	stopAt := stormTasksEach/2 + random.IntN(stormTasksEach) // in half the rounds, never
	for i := range stormSubmitters {
		submitters.Go(func() {
			random := rand.New(rand.NewPCG(seed, uint64(i+1)))
			var calls sync.WaitGroup
			for n := range stormTasksEach {
				if n == stopAt {
					f.stop(random)
				}
				f.submit(random, i*stormTasksEach+n, &calls)
				f.meddle(random, &calls)
			}
			calls.Wait()
		})
	}
	submitters.Wait()
	// Nothing stirs the pool now, so a task that it has lost sight of is a deadlock.
	if err := f.WaitIdle(background); err != nil {
		f.t.Error(err)
	}
	if took := time.Since(start); took >= variant.Timeout {
		f.t.Errorf("the round took %v, so only queue.max_wait has ended some task", took)
	}
	f.auditLosses()
	if outerHooks(f.Variant) {
		f.audit()
	}
}

// plan is what a task is to do, drawn before the round begins.
type plan struct {
	key, weight int
	group       int // among those of its key
	way         way
	failures    int   // runs that fail before the one with its ending
	throttles   bool  // those of its failures that ask for no delay are pools.Throttled
	spends      int64 // what each run gives to pools.Spend
	work        int
	ending      int
	mishap      int // of its hooks
	delay       time.Duration
}

// asksForDelay reports whether a run, counted from 1, fails with pools.RetryAfter.
func (p plan) asksForDelay(run int) bool { return run > 0 && run <= p.failures && run%2 == 0 }

// way is how a task is submitted.
type way int

const (
	byExecute way = iota
	byTryExecute
	byExecuteBatch
	bySubmit
	byCall
	byInvokeAll
	bySchedule
	atFixedRate
	withFixedDelay
)

func (w way) periodic() bool { return w >= atFixedRate }

func (f *flood) plan(random *rand.Rand) plan {
	ways := []way{byExecute, byExecute, byExecute, byTryExecute, byExecuteBatch, bySubmit, bySubmit, bySubmit, bySubmit, byCall, byInvokeAll}
	if f.Queue == variant.Scheduled {
		ways = append(ways, bySchedule, bySchedule, bySchedule)
	}
	if f.Queue == variant.Scheduled && !f.calm {
		ways = append(ways, atFixedRate, withFixedDelay)
	}
	return plan{
		key: random.IntN(stormKeys), weight: random.IntN(6), way: ways[random.IntN(len(ways))], failures: max(0, random.IntN(10)-5),
		work: random.IntN(12), ending: random.IntN(30), mishap: random.IntN(40), delay: ticks(random),
		group: random.IntN(floodGroupsPerKey), throttles: random.IntN(5) == 0, spends: int64(random.IntN(13) - 6),
	}
}

func (f *flood) task(id int) Task {
	h := &f.tasks[id]
	group := h.group // In a pool with keys, the same group occurs under each.
	if !f.HasKeys() {
		group = f.mergeClassOf(id)
	}
	return Task{ID: id, Key: h.key, Weight: h.weight, Group: group, OnBatch: f.noteBatch, Body: func(ctx context.Context) (_ int, err error) {
		returned := false
		defer func() { f.noteRunEnd(id, err, returned) }()
		if !f.Batch {
			f.checkStart(id)
		}
		if f.NoContext {
			f.noteRun(id, 0)
		} else if !f.Batch {
			f.noteRun(id, pools.Attempt(ctx))
		}
		f.checkWait(id, pools.Attempt(ctx))
		defer f.hold(id)()
		switch {
		case h.work < 3:
			select {
			case <-ctx.Done():
			case <-time.After(time.Millisecond):
			}
		case h.work == 3:
			runtime.Gosched()
		case h.work == 4 && f.HasKeys():
			f.KeyPausing().PauseKey(h.key, h.delay)
		case h.work == 5 || h.work == 6:
			pools.Spend(ctx, h.spends)
		}
		result, err := f.endRun(id)
		returned = true
		return result, err
	}}
}

// endRun gives a run the outcome that its task's plan has for it.
func (f *flood) endRun(id int) (int, error) {
	h := &f.tasks[id]
	run := int(h.runs.Load())
	failure := &plannedFailure{id: id, run: run}
	switch {
	case h.asksForDelay(run):
		return 0, pools.RetryAfter(failure, h.delay)
	case run <= h.failures && h.throttles:
		f.noteThrottled(id)
		return 0, pools.Throttled(failure, h.delay)
	case run <= h.failures:
		return 0, failure
	}
	h.over.Store(!h.way.periodic())
	switch {
	case h.ending == 0:
		return plannedPanic()
	case h.ending == 1 && !f.calm:
		runtime.Goexit()
	case h.ending == 2:
		return 0, pools.Permanent(failure)
	}
	return id, nil
}

func (f *flood) hook(e Event) error {
	f.noteHook(e)
	if mishap := f.tasks[e.ID].mishap; slices.Contains([]string{"after", "retry", "error", "drop"}, e.Hook) {
		if mishap <= 1 && e.Hook == "after" {
			f.tasks[e.ID].afterFailed.Store(true)
		}
		if mishap == 0 {
			panic(errPlanned)
		} else if mishap == 1 && e.Hook != "drop" { // which may run on a submitter's goroutine
			runtime.Goexit()
		}
	}
	return nil
}

// submit returns once the task is admitted or refused, so one submitter's tasks arrive in order.
func (f *flood) submit(random *rand.Rand, id int, calls *sync.WaitGroup) {
	h, task := &f.tasks[id], f.task(id)
	ctx, cancel := background, context.CancelFunc(func() {})
	if random.IntN(4) == 0 && !f.calm {
		ctx, cancel = context.WithTimeout(background, 2*ticks(random))
	}
	var future Future
	var err error
	f.noteSubmitting(id)
	switch period := time.Millisecond + ticks(random); h.way {
	case byExecute:
		err = f.Execute(ctx, task)
	case byTryExecute:
		err = f.TryExecute(ctx, task)
	case byExecuteBatch:
		_, err = f.ExecuteBatch(ctx, []Task{task})
	case bySubmit:
		future, err = f.Submit(ctx, task)
	case byCall:
		var result int
		result, err = f.Call(ctx, task)
		f.checkOutcomeIsOwn(id, result, err)
	case byInvokeAll:
		_, err = f.InvokeAll(ctx, []Task{task})
	case bySchedule:
		future, err = f.Schedule(ctx, task, h.delay)
	case atFixedRate:
		future, err = f.ScheduleAtFixedRate(ctx, task, h.delay, period)
	case withFixedDelay:
		future, err = f.ScheduleWithFixedDelay(ctx, task, h.delay, period)
	}
	f.noteSubmitted(id)
	h.refusal = err
	f.noteRead(err)
	if future != nil && !h.way.periodic() && random.IntN(3) == 0 {
		h.unread = future
		f.t.Cleanup(cancel)
		return
	}

	cancels := h.way.periodic() || random.IntN(3) == 0 && !f.calm
	polls := random.IntN(3) == 0
	after := ticks(random) * time.Duration(random.IntN(5))
	calls.Go(func() {
		defer cancel()
		if future == nil {
			return
		}
		if polls {
			_, _ = future.Get(ended()) // which puts a merged future on its task's list, and takes it off again
		}
		prevented := false
		if cancels {
			time.Sleep(after)
			prevented = future.Cancel()
		}
		result, err := future.Get(background)
		f.noteRead(err)
		f.noteOutcome(id, result, err, prevented)
	})
}

func (f *flood) meddle(random *rand.Rand, calls *sync.WaitGroup) {
	key, d := random.IntN(stormKeys), ticks(random)
	switch n := random.IntN(40); {
	case n < 3:
		f.configure(random)
	case n == 3:
		f.Prestart()
	case n == 4:
		_ = f.WaitIdle(background)
	case n == 5:
		f.Pausing().Pause()
		calls.Go(func() {
			defer f.Pausing().Resume()
			ctx, cancel := context.WithTimeout(background, d)
			defer cancel()
			_ = f.Pausing().AwaitPause(ctx)
			time.Sleep(d)
		})
	case n == 6 && f.HasKeys():
		f.KeyPausing().PauseKey(key, 3*d)
	case n == 7 && f.HasKeys():
		f.noteResumeKey(key)
		f.KeyPausing().ResumeKey(key)
	case n == 26 && f.HasKeys():
		f.configureKey(random, key)
	case n < 14:
		time.Sleep(d)
	case n < 26:
		f.snapshot()
	}
}

func (f *flood) stop(random *rand.Rand) {
	switch n := random.IntN(8); {
	case n < 4:
		f.shutsDown.Store(true)
		_ = f.Shutdown(ended())
	case n == 4 || f.calm:
		for _, task := range f.ShutdownNow() {
			f.noteFate(task.ID, handedBack)
		}
	default:
		f.drains.Store(true)
		for _, task := range drainSoon(f, random) {
			f.noteDrained(task.ID)
		}
	}
}
