//go:build withpools

package contract

import (
	"context"
	"fmt"
	"iter"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

const (
	nestedDepth     = 4 // of a task that submits none; an outsider's task has the depth 1
	nestedOutsiders = 4
	nestedPhases    = 3
	// nestedLeafCalls is how many calls each outsider makes before its tasks begin to nest. Together they
	// are more than the 64 after which the pool takes the next caller for an outsider too.
	nestedLeafCalls = 24
	nestedRootCalls = 3
	nestedCooldown  = ms
)

// nestedRound is one round of the stress test of tasks that use their own pool. It is planned before it
// begins. Its bubble fails if a goroutine is left, and the other checks are in nested_stress_audit_test.go.
type nestedRound struct {
	Pool
	Variant
	nestedCounts
	t      *testing.T
	random *rand.Rand // only for the plan

	endsWaitsEarly bool // it has deadlines, InvokeAny, Cancel, breaks, and groups that end at a failure
	reconfigures   bool
	// These are the most that its options ever allow.
	maxWorkers, keyConcurrency int

	tasks      []*nestedTask // by id
	goroutines sync.WaitGroup
}

// nestedTask is the plan of one task, and what became of it. An outsider is a task of depth 0.
type nestedTask struct {
	nestedRecord
	id, depth, key, weight int

	submitter *nestedTask
	ordered   bool          // it arrives after the tasks of its submitter that have lower ids
	calls     []*nestedCall // which it makes in its first run
	work      int
	failures  int // runs that fail before the one with its ending
	ending    int
}

// nestedCall is one use of the pool.
type nestedCall struct {
	way       nestedWay
	ctx       nestedContext
	goroutine nestedGoroutine
	tasks     []*nestedTask

	timeout, delay time.Duration
	limit          int  // of a group or a window; 0 for none
	endsEarly      bool // by Cancel, a break, or a group's first failure
	options        []pools.Option

	owner    *nestedCall   // the call whose future or group it uses
	members  []*nestedTask // those that the tasks of its group add to that
	future   Future
	group    *pools.Group[Task]
	groupCtx context.Context
}

type nestedWay int

const (
	nestedExecute nestedWay = iota
	nestedExecuteBatch
	nestedSubmitAndGet
	nestedSharedFuture // the other tasks of the call wait for the first
	nestedCallMethod
	nestedInvokeAll
	nestedMap
	nestedMapUnordered
	nestedStream
	nestedGroup
	nestedSharedGroup // its tasks add more tasks to it
	nestedSchedule
	nestedInvokeAny

	// The ways below are not drawn with the others.
	nestedGetOfOwner
	nestedGoOfOwner
	nestedConfigure
	nestedClose
	nestedShutdown
	nestedShutdownNow
)

type nestedContext int

const (
	nestedHandlerContext nestedContext = iota
	nestedBackground
	nestedDeadline
)

type nestedGoroutine int

const (
	nestedSameGoroutine     nestedGoroutine = iota
	nestedJoinedGoroutine                   // the task waits for it, so it only executes tasks
	nestedSeparateGoroutine                 // it may outlive the task
)

// nestedCaller is the goroutine that makes a call.
type nestedCaller struct {
	task   *nestedTask
	ctx    context.Context
	inside bool // it is one of the pool's workers
	own    bool // it is inside, or a descendant for which a worker waits
}

func TestNestedStress(t *testing.T) {
	chosen := variant.Subjects
	needPool(t, len(chosen) > 0)
	eachSeed(t, 2*len(chosen), func(t *testing.T, seed uint64) int {
		subject := chosen[seed%uint64(len(chosen))]
		r := &nestedRound{Variant: subject.Variant, random: rand.New(rand.NewPCG(seed, 0))}
		// A deadlock in the bubble is a panic, which would not say where it happened.
		finished := false
		defer func() {
			if !finished || t.Failed() {
				t.Logf("seed %d, on %v", seed, r)
			}
		}()
		synctest.Test(t, func(t *testing.T) {
			r.t = t
			r.run(subject, seed)
		})
		finished = true
		return len(r.tasks)
	})
}

func (r *nestedRound) String() string {
	return fmt.Sprintf("%v with up to %d workers and %d for a key; waits end early: %t; reconfigures: %t",
		r.Variant, r.maxWorkers, r.keyConcurrency, r.endsWaitsEarly, r.reconfigures)
}

func (r *nestedRound) run(subject Subject, seed uint64) {
	r.latest = map[nestedLine]int{}
	r.endsWaitsEarly = r.oneIn(2)
	r.reconfigures = r.oneIn(4)
	options := append(r.planOptions(), pools.WithLogger(breakerLogger(r.noteOpening)))
	phases := r.planPhases()
	var err error
	r.Pool, err = subject.New(&variant.Probe{On: r.hook}, options)
	must(r.t, err)

	// The bubble does not see a deadlock while one of the pool's timers keeps firing.
	watchdog := time.AfterFunc(time.Minute, func() { r.crashAsHung(seed) })
	defer watchdog.Stop()
	for _, outsiders := range phases {
		var phase sync.WaitGroup
		for _, outsider := range outsiders {
			phase.Go(func() { r.makeCalls(nestedCaller{task: outsider, ctx: background}) })
		}
		phase.Wait()
	}
	r.closeFrom(nestedCaller{})
	r.goroutines.Wait()
	r.audit()
}

func (r *nestedRound) oneIn(n int) bool  { return r.random.IntN(n) == 0 }
func (r *nestedRound) upTo(most int) int { return 1 + r.random.IntN(most) }

// planOptions returns limits that nearly always bind.
func (r *nestedRound) planOptions() []pools.Option {
	limits := fixed(max(1, r.random.IntN(5)), r.upTo(3))
	if elastic(r.Variant) {
		limits.core = r.random.IntN(limits.max + 1)
	}
	opts := append(limits.options(r.Variant), pools.WithKeepAlive(ticks(r.random)))
	if !resizable(r.Variant) && r.maxWorkers > 0 {
		return opts[1:]
	}
	r.maxWorkers = max(r.maxWorkers, limits.max)
	r.keyConcurrency = max(r.keyConcurrency, 1)
	if !r.Flow {
		return opts
	}
	backoff := ticks(r.random)
	opts = append(opts, pools.WithRetry(4, backoff, backoff))
	if r.oneIn(3) {
		opts = append(opts, pools.WithRate(r.upTo(8), ms, r.upTo(4)))
	}
	if r.HasKeys() && r.oneIn(3) {
		opts = append(opts, pools.WithKeyRate(r.upTo(3), ms, r.upTo(3)))
	}
	if r.HasKeyLimits() {
		concurrency := max(1, r.random.IntN(4))
		r.keyConcurrency = max(r.keyConcurrency, concurrency)
		opts = append(opts, pools.WithKeyConcurrency(concurrency), pools.WithKeyCapacity(r.upTo(3)))
	}
	if r.HasWeight() {
		opts = append(opts, pools.WithWeightLimit(int64(2+r.upTo(10))))
	}
	if r.Batch {
		opts = append(opts, pools.WithBatch(r.upTo(4), ticks(r.random)))
	}
	return append(opts, r.planProtections()...)
}

// planProtections returns options for the breakers, the budget and queue.max_wait, which bind in some rounds.
func (r *nestedRound) planProtections() (opts []pools.Option) {
	if r.Protected && r.oneIn(2) {
		opts = append(opts, pools.WithBreaker(r.upTo(3), nestedCooldown))
	}
	if r.Protected && r.HasWeight() && r.oneIn(2) {
		opts = append(opts, pools.WithWeightRate(int64(r.upTo(8)), ms, int64(r.upTo(8))))
	}
	if r.HasMaxWait() && r.oneIn(3) {
		opts = append(opts, pools.WithMaxWait(time.Duration(3+r.upTo(20))*ms))
	}
	return opts
}

// planPhases returns the outsiders of each phase. Phases without nesting and with it alternate.
func (r *nestedRound) planPhases() (phases [][]*nestedTask) {
	firstOfLastPhase := 0
	for range nestedPhases {
		var withLeaves, withTrees []*nestedTask
		for range nestedOutsiders {
			withLeaves = append(withLeaves, r.planLeafCalls())
		}
		firstOfLastPhase = len(r.tasks)
		for range nestedOutsiders {
			outsider := &nestedTask{key: -1}
			r.planCalls(outsider, nestedRootCalls)
			withTrees = append(withTrees, outsider)
		}
		phases = append(phases, withLeaves, withTrees)
	}
	for range r.random.IntN(3) {
		r.planStop(phases[len(phases)-1], r.tasks[firstOfLastPhase:])
	}
	return phases
}

// planLeafCalls returns an outsider whose tasks take no time, and submit none.
func (r *nestedRound) planLeafCalls() *nestedTask {
	outsider := &nestedTask{key: -1}
	for range nestedLeafCalls {
		leaf := r.newTask(outsider, 1, r.random.IntN(2))
		outsider.calls = append(outsider.calls, &nestedCall{way: nestedCallMethod, tasks: []*nestedTask{leaf}})
	}
	return outsider
}

// planStop has one of the outsiders or the tasks end the pool.
func (r *nestedRound) planStop(outsiders, tasks []*nestedTask) {
	ways := []nestedWay{nestedClose, nestedClose, nestedClose, nestedShutdown}
	if r.endsWaitsEarly {
		ways = append(ways, nestedShutdownNow)
	}
	candidates := tasks
	if r.oneIn(2) {
		candidates = outsiders
	}
	task := candidates[r.random.IntN(len(candidates))]
	stop := &nestedCall{way: ways[r.random.IntN(len(ways))]}
	task.calls = slices.Insert(task.calls, r.random.IntN(len(task.calls)+1), stop)
}

// newTask returns a task that succeeds at once.
func (r *nestedRound) newTask(submitter *nestedTask, depth, key int) *nestedTask {
	task := &nestedTask{id: len(r.tasks), submitter: submitter, depth: depth, key: key}
	r.tasks = append(r.tasks, task)
	return task
}

// planTask adds a task to c, which submitter makes.
func (r *nestedRound) planTask(submitter *nestedTask, c *nestedCall, depth, key int) *nestedTask {
	task := r.newTask(submitter, depth, key)
	task.ordered = c.goroutine != nestedSeparateGoroutine && c.way != nestedSchedule
	task.weight = r.random.IntN(4)
	task.work = r.random.IntN(6)
	task.ending = r.random.IntN(30)
	if r.Flow {
		task.failures = max(0, r.random.IntN(12)-9)
	}
	c.tasks = append(c.tasks, task)
	// Under caller-runs the task might run on the joined goroutine, for which the pool cannot see a wait.
	mayNest := c.goroutine != nestedJoinedGoroutine || r.Policy != variant.CallerRuns
	if depth < nestedDepth && mayNest {
		r.planCalls(task, max(0, r.random.IntN(4)-1))
	}
	return task
}

func (r *nestedRound) planCalls(task *nestedTask, n int) {
	for range n {
		if r.reconfigures && r.oneIn(8) {
			task.calls = append(task.calls, &nestedCall{way: nestedConfigure, options: r.planOptions()})
		}
		task.calls = append(task.calls, r.planCall(task))
	}
}

// planCall never gives a task a lower key than that of one which waits for it, so that no circle of
// waits leads through several keys.
func (r *nestedRound) planCall(task *nestedTask) *nestedCall {
	c := &nestedCall{
		way: r.planWay(task), ctx: nestedContext(r.random.IntN(2)), timeout: ticks(r.random), delay: ticks(r.random),
		limit: r.random.IntN(3), endsEarly: r.endsWaitsEarly && r.oneIn(3),
	}
	if r.endsWaitsEarly && r.oneIn(5) {
		c.ctx = nestedDeadline
	}
	switch {
	case task.depth == 0:
	case c.way <= nestedExecuteBatch && !r.NoContext && r.oneIn(3):
		c.goroutine = nestedJoinedGoroutine
		c.ctx = nestedHandlerContext
	case r.oneIn(10):
		c.goroutine = nestedSeparateGoroutine
	}

	switch c.way {
	case nestedSharedFuture:
		r.planTask(task, c, task.depth+2, task.key+2)
		for range r.upTo(3) {
			waiter := r.planTask(task, c, task.depth+1, task.key+1)
			waiter.calls = append(waiter.calls, &nestedCall{way: nestedGetOfOwner, owner: c, ctx: c.ctx, timeout: c.timeout})
		}
	case nestedSharedGroup:
		if r.Batch {
			c.limit = 0 // A wait for a task that the caller did not submit can close a circle through several batches.
		}
		r.planMembers(task, c, c, task.key+1)
	default:
		for range r.upTo(3) {
			key := task.key + r.upTo(2)
			if task.depth > 0 && r.oneIn(6) {
				key = task.key
			}
			r.planTask(task, c, task.depth+1, key)
		}
	}
	return c
}

func (r *nestedRound) planWay(task *nestedTask) nestedWay {
	for {
		switch way := nestedWay(r.random.IntN(int(nestedInvokeAny) + 1)); {
		case way == nestedSchedule && r.Queue != variant.Scheduled:
		case way == nestedInvokeAny && !r.endsWaitsEarly:
		case way == nestedSharedFuture && task.depth+2 > nestedDepth:
		case way == nestedSharedFuture && r.Batch && !r.HasKeys(): // It could close a circle through several batches.
		default:
			return way
		}
	}
}

// planMembers plans the tasks that c adds to the group of owner. They have one key, since at the group's
// limit any of them may wait for any other.
func (r *nestedRound) planMembers(task *nestedTask, c, owner *nestedCall, key int) {
	for range r.upTo(2) {
		member := r.planTask(task, c, task.depth+1, key)
		owner.members = append(owner.members, member)
		if member.depth < nestedDepth && !r.oneIn(3) {
			next := &nestedCall{way: nestedGoOfOwner, owner: owner}
			member.calls = append(member.calls, next)
			r.planMembers(member, next, owner, key)
		}
	}
}

// offer returns the tasks of c, as caller is about to submit them.
func (r *nestedRound) offer(caller nestedCaller, c *nestedCall) (tasks []Task) {
	submitter := r.goroutineName()
	for _, task := range c.tasks {
		r.noteOffer(task)
		tasks = append(tasks, Task{ID: task.id, Key: task.key, Weight: task.weight, Group: task.group(), OnBatch: r.noteBatch, Body: func(ctx context.Context) (int, error) {
			if r.Policy == variant.CallerRuns && r.goroutineName() == submitter {
				return r.runTask(nestedCaller{task: task, ctx: ctx, inside: caller.inside, own: caller.own})
			}
			return r.runTask(nestedCaller{task: task, ctx: ctx, inside: true, own: true})
		}})
	}
	return tasks
}

// goroutineName tells goroutines apart, in a pool whose submitters may run their tasks.
func (r *nestedRound) goroutineName() (name string) {
	if r.Policy == variant.CallerRuns {
		stack := make([]byte, 32)
		runtime.Stack(stack, false)
		_, _ = fmt.Sscanf(string(stack), "goroutine %s", &name)
	}
	return name
}

func (r *nestedRound) runTask(caller nestedCaller) (int, error) {
	task := caller.task
	run, isFirstBody := r.noteBegin(caller)
	defer r.noteEnd(caller)
	task.doWork()
	if isFirstBody {
		r.makeCalls(caller)
	}
	if run <= task.failures && r.Protected && task.ending%3 == 0 {
		return task.id, pools.Throttled(errPlanned, ms)
	}
	if run <= task.failures {
		return task.id, errPlanned
	}
	r.noteLastRun(task)
	switch {
	case task.ending == 1 && !r.Crash:
		return plannedPanic()
	case task.ending == 2 && !r.Crash && r.Policy != variant.CallerRuns:
		runtime.Goexit()
	case task.ending == 3:
		return task.id, pools.Permanent(errPlanned)
	case task.ending == 4:
		pools.Spend(caller.ctx, int64(task.weight))
	}
	return task.id, nil
}

// group lets only the tasks of one key and depth merge, so that merging makes no wait nest deeper.
func (task *nestedTask) group() int { return task.key*(nestedDepth+1) + task.depth }

func (task *nestedTask) doWork() {
	switch task.work {
	case 1, 2:
		time.Sleep(ms)
	case 3:
		runtime.Gosched()
	}
}

func (r *nestedRound) makeCalls(caller nestedCaller) {
	for _, c := range caller.task.calls {
		switch c.goroutine {
		case nestedSameGoroutine:
			r.makeCall(caller, c)
		case nestedJoinedGoroutine:
			var joined sync.WaitGroup
			joined.Go(func() {
				r.makeCall(nestedCaller{task: caller.task, ctx: caller.ctx, own: caller.own}, c)
			})
			joined.Wait()
		case nestedSeparateGoroutine:
			r.goroutines.Go(func() { r.makeCall(nestedCaller{task: caller.task, ctx: context.WithoutCancel(caller.ctx)}, c) })
		}
		caller.task.doWork() // A task that goes on without a place is seen only if it runs for a while.
	}
}

func (r *nestedRound) makeCall(caller nestedCaller, c *nestedCall) {
	ctx := caller.ctx
	switch c.ctx {
	case nestedBackground:
		ctx = background
	case nestedDeadline:
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.timeout)
		defer cancel()
	}
	use := nestedUse{nestedRound: r, caller: caller, call: c, ctx: ctx}
	tasks := r.offer(caller, c)
	switch c.way {
	case nestedExecute:
		use.execute(tasks)
	case nestedExecuteBatch:
		use.executeBatch(tasks)
	case nestedSubmitAndGet, nestedSchedule:
		use.submitAndGet(tasks)
	case nestedSharedFuture:
		use.shareFuture(tasks[0], tasks[1:])
	case nestedGetOfOwner:
		if c.owner.future != nil {
			use.get(c.owner.tasks[0].id, c.owner.future)
		}
	case nestedCallMethod:
		use.callEach(tasks)
	case nestedInvokeAll:
		use.invokeAll(tasks)
	case nestedInvokeAny:
		use.invokeAny(tasks)
	case nestedMap:
		use.consume(r.Map(ctx, slices.Values(tasks), c.limit))
	case nestedMapUnordered:
		use.consume(r.MapUnordered(ctx, slices.Values(tasks), c.limit))
	case nestedStream:
		use.stream(tasks)
	case nestedGroup, nestedSharedGroup:
		use.runGroup(tasks)
	case nestedGoOfOwner:
		use.addToGroupOfOwner(tasks)
	case nestedConfigure:
		if err := r.Configure(c.options...); err != nil {
			r.t.Error(err)
		}
	case nestedClose:
		// A task that an outsider runs under caller-runs has that standing, so Close would wait for it.
		if caller.inside || caller.task.depth == 0 {
			r.closeFrom(caller)
		}
	case nestedShutdown:
		r.noteShutdown()
		_ = r.Shutdown(ended())
	case nestedShutdownNow:
		r.noteShutdown()
		for _, task := range r.ShutdownNow() {
			r.noteFate(task.ID, handedBack)
		}
	}
	r.snapshot()
}

func (r *nestedRound) closeFrom(caller nestedCaller) {
	r.noteClose()
	r.checkClose(caller, r.Close())
}

// nestedUse is a call that is being made.
type nestedUse struct {
	*nestedRound
	caller nestedCaller
	call   *nestedCall
	ctx    context.Context
}

// wait runs f, in which the caller may lend its place.
func (u nestedUse) wait(f func()) {
	u.noteWait()
	defer u.noteResume()
	f()
}

// submit runs f, which does not wait for a task but may run one under caller-runs.
func (u nestedUse) submit(f func()) {
	if u.Policy == variant.CallerRuns {
		u.wait(f)
		return
	}
	start := time.Now()
	f()
	u.checkNoWaitForRoom(time.Since(start))
}

func (u nestedUse) execute(tasks []Task) {
	for _, task := range tasks {
		var err error
		u.submit(func() { err = u.Execute(u.ctx, task) })
		u.noteSubmission(task.ID, err)
	}
}

func (u nestedUse) executeBatch(tasks []Task) {
	var accepted int
	var err error
	u.submit(func() { accepted, err = u.ExecuteBatch(u.ctx, tasks) })
	for _, task := range tasks[accepted:] {
		u.noteSubmission(task.ID, err)
	}
}

// submitOne returns nil if the pool refuses the task.
func (u nestedUse) submitOne(task Task) (future Future) {
	var err error
	u.submit(func() {
		if u.call.way == nestedSchedule {
			future, err = u.Schedule(u.ctx, task, u.call.delay)
		} else {
			future, err = u.Submit(u.ctx, task)
		}
	})
	u.noteSubmission(task.ID, err)
	return future
}

func (u nestedUse) get(id int, future Future) {
	var result int
	var err error
	u.wait(func() { result, err = future.Get(u.ctx) })
	u.noteOutcome(id, result, err)
}

// submitAndGet waits for the newest task first, which is behind the others in the queue.
func (u nestedUse) submitAndGet(tasks []Task) {
	var futures []Future
	for _, task := range tasks {
		futures = append(futures, u.submitOne(task))
	}
	if u.call.endsEarly && futures[0] != nil {
		u.goroutines.Go(func() {
			time.Sleep(u.call.delay)
			futures[0].Cancel()
		})
	}
	for i, future := range slices.Backward(futures) {
		if future != nil {
			u.get(tasks[i].ID, future)
		}
	}
}

func (u nestedUse) shareFuture(awaited Task, waiters []Task) {
	future := u.submitOne(awaited)
	u.call.future = future
	var futures []Future
	for _, waiter := range waiters {
		futures = append(futures, u.submitOne(waiter))
	}
	if future != nil {
		u.goroutines.Go(func() { _, _ = future.Get(background) })
		u.get(awaited.ID, future)
	}
	for i, future := range futures {
		if future != nil {
			u.get(waiters[i].ID, future)
		}
	}
}

func (u nestedUse) callEach(tasks []Task) {
	for _, task := range tasks {
		var result int
		var err error
		u.wait(func() { result, err = u.Call(u.ctx, task) })
		u.noteOutcome(task.ID, result, err)
	}
}

func (u nestedUse) invokeAll(tasks []Task) {
	var results []int
	var err error
	u.wait(func() { results, err = u.InvokeAll(u.ctx, tasks) })
	errs := nestedErrorsByIndex(err)
	for i, task := range tasks {
		u.noteOutcome(task.ID, results[i], errs[i])
	}
}

func (u nestedUse) invokeAny(tasks []Task) {
	var err error
	u.wait(func() { _, err = u.InvokeAny(u.ctx, tasks) })
	u.noteJointOutcome(u.call.tasks, err, true)
}

func (u nestedUse) stream(tasks []Task) {
	input := make(chan Task, len(tasks))
	for _, task := range tasks {
		input <- task
	}
	close(input)
	u.consume(u.Stream(u.ctx, input, u.call.limit))
}

// consume counts the caller as running while it is in the loop's body.
func (u nestedUse) consume(outcomes iter.Seq2[pools.Item[Task, int], error]) {
	var interruption error
	u.wait(func() {
		for item, err := range outcomes {
			if item.Task.Body == nil {
				interruption = err
				continue
			}
			u.noteResume()
			u.noteOutcome(item.Task.ID, item.Result, err)
			u.caller.task.doWork()
			u.noteWait()
			if u.call.endsEarly {
				break
			}
		}
	})
	u.noteJointOutcome(u.call.tasks, interruption, u.call.endsEarly)
}

func (u nestedUse) runGroup(tasks []Task) {
	c := u.call
	c.group = u.Group(u.ctx)
	c.groupCtx = u.ctx
	if c.limit > 0 {
		c.group.SetLimit(c.limit)
	}
	if !c.endsEarly {
		c.group.KeepGoing()
	}
	for _, task := range tasks {
		u.wait(func() { c.group.Go(task) })
	}
	var err error
	u.wait(func() { err = c.group.Wait() })
	u.noteJointOutcome(slices.Concat(c.tasks, c.members), err, c.endsEarly && err != nil)
}

func (u nestedUse) addToGroupOfOwner(tasks []Task) {
	owner := u.call.owner
	u.ctx = owner.groupCtx
	if owner.limit > 0 {
		u.addWaitsAtLimit(1)
		defer u.addWaitsAtLimit(-1)
	}
	for _, task := range tasks {
		u.wait(func() { owner.group.Go(task) })
	}
}
