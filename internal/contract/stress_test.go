//go:build withpools

package contract

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

const (
	stormSubmitters = 6
	stormTasksEach  = 100
	stormMaxWorkers = 5
	stormKeys       = 4

	// The ids of the submitters' tasks come first, then those of a Stream, and last that of a periodic task.
	firstStreamed = stormSubmitters * stormTasksEach
	streamedTasks = 60
	periodicID    = firstStreamed + streamedTasks
)

// storm is one round of the stress test. Its bubble fails if a goroutine is stranded
// or left over, and its coarse clock makes expiries coincide with everything else.
type storm struct {
	Pool
	Variant
	t *testing.T

	fates   [periodicID + 1]atomic.Int32
	errands [periodicID + 1]errand
	runs    atomic.Uint64
	holders [stormKeys]atomic.Int32
	states  atomic.Int32 // started and not stopped
	ended   atomic.Bool  // the terminated hook has run

	taken  int // tasks that the Streams have taken
	series series
}

// errand follows the error that a task's handler returned.
type errand struct {
	failed, watched atomic.Bool  // watched says that the task has a future
	deliveries      atomic.Int32 // to the error hook, or by Drain
	early, drained  atomic.Bool  // its future settled before it had a fate; Drain returned it unrun
	crashed         atomic.Bool  // it panicked or called runtime.Goexit
	returned        atomic.Bool  // by ShutdownNow or Drain

	// The goroutine that submits or follows the task sets these.
	told    bool         // the test has its outcome, or has cancelled it
	outcome error        // if it has been read
	unread  func() error // reads the outcome, which the test leaves until Close has returned
	inBulk  bool         // a group or a Stream submitted it, so a refusal shows only in its outcome
}

func TestStress(t *testing.T) {
	chosen := subjects(all)
	needPool(t, len(chosen) > 0)
	eachSeed(t, 4*len(chosen), func(t *testing.T, seed uint64) int {
		synctest.Test(t, func(t *testing.T) {
			subject := chosen[seed%uint64(len(chosen))]
			defer func() {
				if t.Failed() {
					t.Log(subject)
				}
			}()
			(&storm{Variant: subject.Variant, t: t}).run(subject, seed)
		})
		return stormSubmitters * stormTasksEach
	})
}

func (s *storm) run(subject Subject, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	var err error
	s.Pool, err = subject.New(&variant.Probe{On: s.hook}, append(s.limits(random), pools.WithLogger(slog.New(slog.DiscardHandler))))
	if err != nil {
		s.t.Fatal(err)
	}

	var submitters sync.WaitGroup
	shutdownAt := random.IntN(2 * stormTasksEach) // in half the rounds, never
	for i := range stormSubmitters {
		submitters.Go(func() {
			random := rand.New(rand.NewPCG(seed, uint64(i+1)))
			var calls sync.WaitGroup
			for n := range stormTasksEach {
				if n == shutdownAt && n > stormTasksEach/2 {
					s.shutdown(random)
				}
				s.submit(random, i*stormTasksEach+n, &calls)
				s.meddle(random)
			}
			calls.Wait()
		})
	}
	if s.Policy != variant.DiscardOldest { // whose victims cannot be told from what a break leaves behind
		submitters.Go(func() { s.stream(rand.New(rand.NewPCG(seed, stormSubmitters+1))) })
	}
	if s.Queue == variant.Scheduled && random.IntN(2) == 0 {
		submitters.Go(s.repeat)
	}
	submitters.Wait()

	s.auditLosses()
	for id := range firstStreamed + s.taken {
		s.auditFate(id)
	}
	s.auditStats()
}

func (s *storm) limits(random *rand.Rand) []pools.Option {
	limits := fixed(1+random.IntN(stormMaxWorkers), 1+random.IntN(8))
	if elastic(s.Variant) {
		limits.core = random.IntN(limits.max + 1)
	}
	return append(limits.options(s.Variant), pools.WithKeepAlive(ticks(random)))
}

func ticks(random *rand.Rand) time.Duration { return time.Duration(random.IntN(4)) * time.Millisecond }

func (s *storm) hook(e Event) error {
	if s.ended.Load() {
		s.t.Errorf("the %s hook runs after the terminated hook", e.Hook)
	}
	switch e.Hook {
	case "drop", "reject":
		s.fates[e.ID].Add(1)
	case "error":
		s.errands[e.ID].deliveries.Add(1)
	case "start":
		s.states.Add(1)
	case "stop":
		s.states.Add(-1)
	case "terminated":
		s.ended.Store(true)
	}
	return nil
}

func (s *storm) task(random *rand.Rand, id int) (task Task, mayExit bool) {
	key, ending, work := random.IntN(stormKeys), random.IntN(30), random.IntN(8)
	return Task{ID: id, Key: key, Body: func(ctx context.Context) (int, error) {
		s.fates[id].Add(1)
		s.runs.Add(1)
		if s.holders[key].Add(1) > 1 && s.HasKeys() {
			s.t.Errorf("two tasks hold the key %d", key)
		}
		defer s.holders[key].Add(-1)
		switch work {
		case 0:
			select {
			case <-ctx.Done():
				s.errands[id].failed.Store(true)
				return 0, ctx.Err()
			case <-time.After(time.Millisecond):
			}
		case 1:
			runtime.Gosched()
		}
		switch ending {
		case 0:
			s.errands[id].crashed.Store(true)
			return plannedPanic()
		case 1:
			s.errands[id].crashed.Store(true)
			runtime.Goexit()
		case 2:
			s.errands[id].failed.Store(true)
			return 0, errPlanned
		}
		return id, nil
	}}, ending == 1
}

// submit offers one task in one of the ways that there are.
func (s *storm) submit(random *rand.Rand, id int, calls *sync.WaitGroup) {
	task, mayExit := s.task(random, id)
	ctx, cancel := background, context.CancelFunc(func() {})
	if random.IntN(4) == 0 {
		ctx, cancel = context.WithTimeout(background, ticks(random))
	}
	way, delay, cancelAfter := random.IntN(9), ticks(random), ticks(random)
	reads := random.IntN(2) == 0
	offer := func() {
		var err error
		var f Future
		switch way {
		case 0:
			err = s.TryExecute(ctx, task)
		case 1:
			_, err = s.ExecuteBatch(ctx, []Task{task})
		case 2, 3, 4:
			if s.Queue == variant.Scheduled && id%2 == 0 {
				f, err = s.Schedule(ctx, task, delay)
			} else if way == 4 && id%2 == 1 {
				f, err = s.TrySubmit(ctx, task)
			} else {
				f, err = s.Submit(ctx, task)
			}
			s.errands[id].watched.Store(true)
		case 5:
			s.goInGroup(task, reads, calls)
		default:
			err = s.Execute(ctx, task)
		}
		if err != nil {
			s.fates[id].Add(1)
		}
		calls.Go(func() {
			defer cancel()
			switch {
			case f == nil:
			case reads || way == 2:
				s.follow(f, id, way == 2, cancelAfter)
			default:
				<-f.Done()
				s.errands[id].unread = func() error {
					_, err := f.Get(background)
					return err
				}
			}
		})
	}
	if mayExit && s.Policy == variant.CallerRuns {
		calls.Go(offer)
	} else {
		offer()
	}
}

// goInGroup submits task in a group of its own, whose Wait comes before Close or after it.
func (s *storm) goInGroup(task Task, waits bool, calls *sync.WaitGroup) {
	e := &s.errands[task.ID]
	e.inBulk = true
	e.watched.Store(true)
	group := s.Group(background)
	group.Go(task)
	if waits {
		calls.Go(func() { e.told, e.outcome = true, group.Wait() })
	} else {
		e.unread = group.Wait
	}
}

// stream takes its tasks in Streams that each break early. The tasks succeed, since one that fails
// at the time of a break may count or not.
func (s *storm) stream(random *rand.Rand) {
	for s.taken < streamedTasks && s.State() == pools.Running {
		input := make(chan Task, streamedTasks)
		for id := firstStreamed + s.taken; id < periodicID; id++ {
			s.errands[id].inBulk = true
			input <- Task{ID: id, Key: id, Body: func(context.Context) (int, error) {
				s.fates[id].Add(1)
				s.runs.Add(1)
				return id, nil
			}}
		}
		close(input)
		for item, err := range s.Stream(background, input, 1+random.IntN(8)) {
			if item.Task.Body != nil {
				s.errands[item.Task.ID].told, s.errands[item.Task.ID].outcome = true, err
			}
			if random.IntN(3) == 0 {
				break
			}
		}
		s.taken = streamedTasks - len(input)
		time.Sleep(3 * ticks(random))
	}
}

// series follows the periodic task of a storm.
type series struct {
	offered        bool
	runs, failures int
}

// repeat submits a periodic task whose runs fail, but for the last, in which it cancels itself.
// They fail by a panic, which no Drain explains.
func (s *storm) repeat() {
	const failingRuns = 20
	future := make(chan Future, 1)
	s.series.offered = true
	f, err := s.ScheduleWithFixedDelay(background, Task{ID: periodicID, Key: periodicID, Body: func(context.Context) (int, error) {
		s.runs.Add(1)
		s.series.runs++
		if s.series.runs > failingRuns {
			(<-future).Cancel()
			return 0, nil
		}
		s.series.failures++
		return plannedPanic()
	}}, 0, time.Millisecond)
	if err == nil {
		future <- f
	}
}

func (s *storm) follow(f Future, id int, cancel bool, after time.Duration) {
	prevented := false
	if cancel {
		time.Sleep(after / 2)
		prevented = f.Cancel()
	}
	result, err := f.Get(background)
	s.errands[id].told, s.errands[id].outcome = true, err
	if err == nil && result != id || prevented && !errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded) {
		s.t.Errorf("task %d has the outcome %d, %v; Cancel returned %v", id, result, err, prevented)
	}
	if outerHooks(s.Variant) && s.fates[id].Load() == 0 && !errors.Is(err, pools.ErrShutdown) {
		if s.errands[id].early.Store(true); !errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded) {
			s.t.Errorf("the future of task %d settled with %v before the task had a fate", id, err)
		}
	}
}

func (s *storm) meddle(random *rand.Rand) {
	switch random.IntN(20) {
	case 0:
		opts := s.limits(random)
		if !resizable(s.Variant) {
			opts = opts[1:]
		}
		if err := s.Configure(opts...); err != nil {
			s.t.Error(err)
		}
	case 1:
		s.Prestart()
	case 2:
		_ = s.WaitIdle(background)
	case 3, 4:
		time.Sleep(ticks(random))
	case 5, 6, 7:
		s.snapshot()
	}
}

func (s *storm) snapshot() pools.Stats {
	got := s.Stats()
	if !balanced(got) || got.LargestWorkers > stormMaxWorkers || got.Active > got.Workers {
		s.t.Errorf("impossible snapshot %+v", got)
	}
	return got
}

func (s *storm) shutdown(random *rand.Rand) {
	switch n := random.IntN(8); {
	case n < 4:
		_ = s.Shutdown(ended())
	case n == 4:
		for _, task := range s.ShutdownNow() {
			s.errands[task.ID].returned.Store(true)
			s.fates[task.ID].Add(1)
		}
	default:
		for _, task := range drainSoon(s, random) {
			s.errands[task.ID].returned.Store(true)
			if e := &s.errands[task.ID]; e.failed.Load() {
				e.deliveries.Add(1)
			} else {
				e.drained.Store(true)
				s.fates[task.ID].Add(1)
			}
		}
	}
}

func drainSoon(pool Pool, random *rand.Rand) []Task {
	ctx, cancel := context.WithTimeout(background, ticks(random)/2)
	defer cancel()
	left, _ := pool.Drain(ctx)
	return left
}
