package flowqueue

import (
	"math"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/instant"
)

// Rules are the limits of a queue. One that does not apply is the largest value of its type.
type Rules struct {
	Workers, Capacity           int
	KeyConcurrency, KeyCapacity int
	Rate, KeyRate, WeightRate   Rate
	Breaker, KeyBreaker         BreakerRule
	WeightLimit                 int64

	BatchSize int // 0 without batches
	BatchWait time.Duration

	// These never change.
	BatchWeight  int64
	Coalesce     bool // the tasks of one key merge
	JoinsRunning bool // a new task also merges with an active one
	Scheduled    bool
}

func (r *Rules) hasBreaker() bool { return r.Breaker.Failures > 0 || r.KeyBreaker.Failures > 0 }

// Queue holds tasks with a value V and a key or priority K. To set up a new one, call ByKey or
// ByPriority if it needs either, and then SetRules.
type Queue[V, K any] struct {
	// SplitBundle gives first the Value, Weight and Due of a bundle's first task, and the bundle the Value
	// and Due of its second. An owner that calls AddToBundle must set it.
	SplitBundle func(bundle, first *Task[V, K])

	rules Rules
	// These two follow from the rules.
	rulesNeedTime   bool // NeedsTime always holds
	timeOrdersTasks bool // where a new task goes depends on when it comes

	now time.Duration
	// alarm is what NextDue last returned. It becomes Never once the pool is no longer waiting
	// for that time with a free worker, so that only a late timer counts as lateness.
	alarm        time.Duration
	lastLateness lateness
	bucket       bucket        // for the rate of the whole pool
	budget       bucket        // for its WeightRate
	breaker      breaker       // that of the whole pool
	broken       int           // how many breakers are open
	pausesEnd    time.Duration // no key is paused beyond this time
	paused       bool
	hurried      bool   // batches start without waiting to fill
	closed       bool   // TakeBack has been called, so nothing starts any more
	serial       uint64 // the last number given out to order arrivals and the turns of keys

	// purgesPeriodic says that Purge removes the periodic tasks, so none of those that it has
	// yet to reach may become ready.
	purgesPeriodic bool

	waiting        int // tasks, whether ready, delayed or backing off
	delayed        int
	backingOff     int
	readyPeriodic  int
	active         int   // tasks that Pop has yielded
	activePeriodic int   // the active tasks that are periodic, and so keep their slots
	runs           int   // between Pop and End; each has a worker
	lent           int   // those of the runs that have lent their workers
	weight         int64 // of the waiting and the active tasks

	single KeyQueue[V, K] // has all the tasks of a queue without keys
	byKey  keyTable[V, K] // nil in a queue without keys

	commonLimits      KeyLimits // those of each key that has none of its own
	keysWithOwnLimits int

	// taskSets has timedTasks and stopBacklog. Each Purge swaps their roles, which moves all the
	// timed tasks to the backlog at no cost.
	taskSets [2]sorted[Task[V, K]]
	purges   int

	// A key that has a ready task is in runnableKeys, timedKeys or stalledKeys. One that is
	// filling a batch is in both fillingKeys and timedKeys.
	runnableKeys sorted[KeyQueue[V, K]] // may start a run; in the order of their turns
	fillingKeys  sorted[KeyQueue[V, K]] // could start, but wait for a batch to fill; by turn
	timedKeys    sorted[KeyQueue[V, K]] // wait only for a time, and are ordered by it
	stalledKeys  sorted[KeyQueue[V, K]] // have ready tasks, and wait for more than time
	idleKeys     sorted[KeyQueue[V, K]] // have been without a task; see idle.go

	sweepIsSooner bool // a key has become the first of idleKeys since NextSweep was last called

	waiterIndex[V, K]
	spareTasks spares[Task[V, K]]
	spareKeys  spares[KeyQueue[V, K]]
}

// Now returns the time that Advance was last told.
func (q *Queue[V, K]) Now() time.Duration { return q.now }

// Len returns the number of waiting tasks.
func (q *Queue[V, K]) Len() int { return q.waiting }

// Delayed returns how many waiting tasks are not yet due for their first run.
func (q *Queue[V, K]) Delayed() int { return q.delayed }

// BackingOff returns how many waiting tasks are not yet due for a retry.
func (q *Queue[V, K]) BackingOff() int { return q.backingOff }

// Active returns the number of tasks that Pop has yielded, and that are neither done nor waiting again.
func (q *Queue[V, K]) Active() int { return q.active }

// Weight returns the total weight of the waiting and the active tasks.
func (q *Queue[V, K]) Weight() int64 { return q.weight }

// HasWorker reports whether there are fewer runs than workers, leaving out the runs that have lent theirs.
func (q *Queue[V, K]) HasWorker() bool { return q.runs-q.lent < q.rules.Workers }

// LacksOnlyWorker reports whether a run would start if there were a worker for it. Call Advance first.
func (q *Queue[V, K]) LacksOnlyWorker() bool {
	return !q.HasWorker() && q.nextKey() != nil && q.poolStartTime() <= q.now
}

// IsRefilling reports whether a bucket of the whole pool is less than full. Call Advance first.
func (q *Queue[V, K]) IsRefilling() bool {
	return max(q.bucket.fullAt(q.rules.Rate), q.budget.fullAt(q.rules.WeightRate)) > q.now
}

// forgetAlarm follows a change after which the time that NextDue last returned may be wrong.
func (q *Queue[V, K]) forgetAlarm() { q.alarm = instant.Never }

// Paused reports what Pause was last told.
func (q *Queue[V, K]) Paused() bool { return q.paused }

// Pause pauses or resumes the queue. While it is paused, Pop yields nothing.
func (q *Queue[V, K]) Pause(paused bool) {
	q.paused = paused
	if paused {
		q.alarm = instant.Never
	}
}

// SetRules applies new rules, to the waiting tasks too. Call Advance first.
func (q *Queue[V, K]) SetRules(rules Rules) {
	if q.byKey == nil {
		rules.KeyConcurrency = math.MaxInt
		rules.KeyCapacity = math.MaxInt
	}
	old := q.rules
	hadRules := old.Workers > 0
	changesKeys := !hadRules || old.withoutPoolLimits() != rules.withoutPoolLimits()
	if changesKeys {
		// A forgotten key comes back with a full bucket and a closed breaker. Forgetting all that the old
		// rules allow keeps an idle key's state from depending on when it happens to be swept.
		q.sweep(math.MaxInt)
	}
	q.rules = rules
	q.rulesNeedTime = rules.needTime()
	q.timeOrdersTasks = rules.Scheduled || rules.BatchSize > 0 || rules.KeyBreaker.Failures > 0
	q.alarm = instant.Never
	q.bucket.changeRate(old.Rate, rules.Rate, q.now)
	q.budget.changeRate(old.WeightRate, rules.WeightRate, q.now)
	if changesKeys {
		q.applyKeyRules()
	}
}

// withoutPoolLimits returns r without the rules that have no bearing on which sets a key is in.
func (r Rules) withoutPoolLimits() Rules {
	r.Workers = 0
	r.Capacity = 0
	r.Rate = Rate{}
	r.WeightRate = Rate{}
	r.Breaker = BreakerRule{}
	r.WeightLimit = 0
	return r
}

// timedTasks returns the set of the tasks that are delayed or backing off, by due time.
func (q *Queue[V, K]) timedTasks() *sorted[Task[V, K]] { return &q.taskSets[q.purges&1] }

// stopBacklog returns the set of the tasks that Purge or TakeBack has yet to deal with. Advance
// does not look at it, so time makes none of them ready.
func (q *Queue[V, K]) stopBacklog() *sorted[Task[V, K]] { return &q.taskSets[^q.purges&1] }

func (q *Queue[V, K]) nextSerial() uint64 {
	q.serial++
	return q.serial
}
