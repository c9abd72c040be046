package flowqueue

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
)

// bench is a keyed queue for cases that random histories seldom reach.
type bench struct{ Queue[int, int] }

func noLimits() Rules {
	return Rules{
		Workers: math.MaxInt, Capacity: math.MaxInt, KeyConcurrency: math.MaxInt, KeyCapacity: math.MaxInt,
		WeightLimit: math.MaxInt64, BatchWeight: math.MaxInt64,
	}
}

func newBench(rules Rules) *bench {
	b := &bench{}
	ByKey(&b.Queue)
	b.SetRules(rules)
	return b
}

func (b *bench) tick(now time.Duration) {
	if b.NeedsTime() {
		b.Advance(now)
	}
}

func (b *bench) offer(key int) (admitted bool) {
	t := b.NewTask()
	t.Key = key
	return b.Offer(t) != nil
}

func (b *bench) finish(r *Run[int, int]) {
	for _, t := range r.Tasks {
		b.Done(t)
		b.Recycle(t)
	}
	b.End(r)
}

// runAll starts and ends all that may start, and returns the number of runs.
func (b *bench) runAll() (runs int) {
	for r := new(Run[int, int]); b.Pop(r); runs++ {
		b.finish(r)
	}
	return runs
}

func TestPauseOfAKeyWithOnlyActiveTasksEnds(t *testing.T) {
	rules := noLimits()
	rules.Workers, rules.Capacity, rules.KeyConcurrency = 8, 1, 2
	b := newBench(rules)
	for _, key := range []int{1, 2, 2, 2} { // the last fills the queue
		b.offer(key)
		b.Pop(new(Run[int, int]))
	}
	b.PauseKey(1, time.Second)
	if b.offer(1) {
		t.Fatal("a full queue admitted a task of a paused key")
	}
	b.tick(time.Second)
	if !b.offer(1) {
		t.Error("a task that can start at once was refused after its key's pause")
	}
}

func TestNewBatchWaitCountsFromAdmission(t *testing.T) {
	rules := noLimits()
	rules.BatchSize = 10
	b := newBench(rules)
	b.tick(time.Hour)
	b.offer(1)
	b.Advance(time.Hour + time.Second)
	rules.BatchWait = time.Minute
	b.SetRules(rules)
	if runs, due := b.runAll(), b.NextDue(); runs != 0 || due != time.Hour+time.Minute {
		t.Errorf("%d batches ran and the next is due at %v, want none and 1h1m", runs, due)
	}
}

func TestBlockedTaskMergesFromBehindAPeriodicOne(t *testing.T) {
	rules := noLimits()
	rules.Capacity, rules.KeyConcurrency, rules.Coalesce, rules.Scheduled = 1, 1, true, true
	b := newBench(rules)
	b.offer(2)
	first, periodic, last := &Task[int, int]{}, &Task[int, int]{Periodic: true}, &Task[int, int]{}
	for _, task := range []*Task[int, int]{first, periodic, last} {
		b.Block(&Waiter[int, int]{Task: task})
	}
	b.runAll()
	b.Unblock()
	if blocked, admitted := b.Unblock(); blocked != last || admitted != first {
		t.Error("the last task did not merge with the first")
	}
}

func TestIdleKeyGetsTheNewBurstWhetherSweptOrNot(t *testing.T) {
	rules := noLimits()
	rules.KeyRate = Rate{N: 1, Per: time.Second, Burst: 1}
	b := newBench(rules)
	b.offer(1)
	b.runAll()
	b.Advance(time.Second)
	rules.KeyRate.Burst = 3
	b.SetRules(rules)
	for range 5 {
		b.offer(1)
	}
	if runs := b.runAll(); runs != 3 {
		t.Errorf("%d tasks started, want 3", runs)
	}
}

// eachRate runs a test with a backlog under 20,000/s and burst 1, as the rate of the pool and of a key.
func eachRate(t *testing.T, test func(t *testing.T, b *bench)) {
	rate := Rate{N: 20_000, Per: time.Second, Burst: 1}
	pool, key := noLimits(), noLimits()
	pool.Rate, key.KeyRate = rate, rate
	for name, rules := range map[string]Rules{"pool": pool, "key": key} {
		t.Run(name, func(t *testing.T) {
			b := newBench(rules)
			for range 3000 {
				b.offer(1)
			}
			if runs := b.runAll(); runs != 1 {
				t.Fatalf("%d tasks started at once, want 1", runs)
			}
			test(t, b)
		})
	}
}

func TestLateTimerCostsNoThroughput(t *testing.T) {
	eachRate(t, func(t *testing.T, b *bench) {
		runs := 0
		for _, late := range []time.Duration{0, 1, 49_999, 50_000, 1_070_001, 10 * time.Millisecond, 33_333, 33_333, 9_999_999, 0} {
			now := b.NextDue() + late
			b.Advance(now)
			runs += b.runAll()
			if runs != int(now/(50*time.Microsecond)) {
				t.Fatalf("%d tasks have started by %v, with a timer %v late", runs, now, late)
			}
		}
	})
}

func TestLateTimerCostsNoThroughputUnderSeveralRules(t *testing.T) {
	perSecond := func(n int) Rate { return Rate{N: int64(n), Per: time.Second, Burst: 1} }
	for name, c := range map[string]struct {
		pool, key Rate
		keys      int
		spacing   time.Duration // of the due times
	}{
		"the key's rate is lower":  {pool: perSecond(3000), key: perSecond(2000), keys: 1},
		"the pool's rate is lower": {pool: perSecond(2000), key: perSecond(3000), keys: 1},
		"the rates are equal":      {pool: perSecond(2000), key: perSecond(2000), keys: 1},
		"four keys are slower":     {pool: perSecond(3000), key: perSecond(500), keys: 4},
		"four keys are faster":     {pool: perSecond(2000), key: perSecond(750), keys: 4},
		"tasks keep coming due":    {key: perSecond(2000), keys: 1, spacing: 400 * time.Microsecond},
	} {
		rules := noLimits()
		rules.Rate, rules.KeyRate, rules.Scheduled = c.pool, c.key, true
		b, random := newBench(rules), rand.New(rand.NewPCG(1, 1))
		for i := range 3000 {
			b.Offer(&Task[int, int]{Key: i % c.keys, Due: time.Duration(i) * c.spacing})
		}
		runs, now := b.runAll(), time.Duration(0)
		for ; now < time.Second; runs += b.runAll() {
			now = b.NextDue() + time.Duration(random.Int64N(int64(10*time.Millisecond)))
			b.Advance(now)
		}
		if want := int(now / (500 * time.Microsecond)); runs < want*98/100 || runs > want+c.keys {
			t.Errorf("%s: %d tasks started, want %d", name, runs, want)
		}
	}
}

func TestVeryLateTimerIsCreditedOnlyTenMilliseconds(t *testing.T) {
	eachRate(t, func(t *testing.T, b *bench) {
		b.Advance(b.NextDue() + time.Hour)
		if runs := b.runAll(); runs != 201 {
			t.Errorf("%d tasks started, want the burst and 200", runs)
		}
	})
}

func TestSurplusExpires(t *testing.T) {
	eachRate(t, func(t *testing.T, b *bench) {
		now := b.NextDue() + 5*time.Millisecond
		b.Advance(now)
		b.Advance(now + 10*time.Millisecond)
		if runs := b.runAll(); runs != 1 {
			t.Errorf("%d tasks started, want the burst", runs)
		}
	})
}

func TestStalledKeyGainsNothingFromALateTimer(t *testing.T) {
	rules := noLimits()
	rules.KeyConcurrency, rules.KeyRate = 1, Rate{N: 1000, Per: time.Second, Burst: 1}
	b, long := newBench(rules), new(Run[int, int])
	for range 10 {
		b.offer(1)
	}
	b.Pop(long)
	b.PauseKey(2, time.Second)
	b.offer(2)
	b.Advance(b.NextDue() + 5*time.Millisecond)
	b.runAll()
	b.finish(long)
	if b.runAll() != 1 {
		t.Error("the stall was not followed by just the burst")
	}
}

func TestLateTimerCostsBlockedTasksNoThroughput(t *testing.T) {
	rules := noLimits()
	rules.Capacity, rules.KeyRate = 1, Rate{N: 1000, Per: time.Second, Burst: 1}
	b := newBench(rules)
	b.offer(1)
	b.runAll()
	b.PauseKey(2, instant.Never)
	b.offer(2) // which fills the queue
	for range 10 {
		b.Block(&Waiter[int, int]{Task: &Task[int, int]{Key: 1}})
	}
	b.Advance(b.NextDue() + 5*time.Millisecond)
	runs := 0
	for blocked, _ := b.Unblock(); blocked != nil; blocked, _ = b.Unblock() {
		runs += b.runAll()
	}
	if runs != 6 {
		t.Errorf("%d tasks started in 6 ms, want 6", runs)
	}
}

func TestPauseEarnsNoSurplus(t *testing.T) {
	eachRate(t, func(t *testing.T, b *bench) {
		due := b.NextDue()
		b.Pause(true)
		b.Advance(due + 5*time.Millisecond)
		b.Pause(false)
		if runs := b.runAll(); runs != 1 {
			t.Errorf("%d tasks started, want the burst", runs)
		}
	})
}

func TestLargestWeightsAndTimesDoNotOverflow(t *testing.T) {
	rules := noLimits()
	rules.BatchSize, rules.BatchWait = 10, instant.Never
	b := newBench(rules)
	b.Advance(time.Hour)
	b.offer(1)
	b.PauseKey(2, instant.Later(time.Hour, instant.Never))
	if b.Offer(&Task[int, int]{Key: 2, Weight: math.MaxInt64}) == nil || b.Offer(&Task[int, int]{Key: 1, Weight: 1}) != nil {
		t.Error("the queue does not take exactly the largest weight")
	}
	b.PauseKey(3, instant.Never)
	if runs, due, sweep := b.runAll(), b.NextDue(), b.NextSweep(); runs != 0 || due != instant.Never || sweep != instant.Never {
		t.Errorf("%d runs, NextDue %v and NextSweep %v, want none and never", runs, due, sweep)
	}
}

func TestResumeKeyDuringAPurgeStartsOnlyWhatIsToStay(t *testing.T) {
	rules := noLimits()
	rules.Scheduled = true
	b := newBench(rules)
	for _, periodic := range []bool{true, false, true} {
		var r Run[int, int]
		b.Offer(&Task[int, int]{Periodic: periodic})
		b.Pop(&r)
		b.Again(r.Tasks[0], time.Hour)
		b.End(&r)
	}
	step := b.Purge(Purge[int, int]{Periodic: true, Delayed: true})
	b.ResumeKey(0)
	runs, purged := b.runAll(), 0
	for task, more := step(); more; task, more = step() {
		if task != nil {
			purged++
		}
	}
	if runs != 1 || purged != 2 {
		t.Errorf("%d tasks ran and %d were purged, want 1 and 2", runs, purged)
	}
}
