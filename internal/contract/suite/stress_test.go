//go:build generated

package suite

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

	"github.com/poolgen/poolgen/runtime/pools"
)

const (
	stormSubmitters = 6
	stormTasksEach  = 100
	stormMaxWorkers = 5
	stormKeys       = 4
)

// storm is one round of the stress test. Its bubble fails if a goroutine is stranded
// or left over, and its coarse clock makes expiries coincide with everything else.
type storm struct {
	Pool
	Variant
	t *testing.T

	fates   [stormSubmitters * stormTasksEach]atomic.Int32
	errands [stormSubmitters * stormTasksEach]errand
	runs    atomic.Uint64
	holders [stormKeys]atomic.Int32
	states  atomic.Int32 // started and not stopped
	ended   atomic.Bool  // the terminated hook has run
}

// errand follows the error that a task's handler returned.
type errand struct {
	failed, watched atomic.Bool  // watched says that the task has a future
	deliveries      atomic.Int32 // to the error hook, or by Drain
	early, drained  atomic.Bool  // its future settled before it had a fate; Drain returned it unrun
}

func TestStress(t *testing.T) {
	// Without a drop hook, a task that is dropped has no fate that can be seen.
	chosen := subjects(outerHooks)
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
	s.Pool, err = subject.New(&Probe{s.hook}, append(s.limits(random), pools.WithLogger(slog.New(slog.DiscardHandler))))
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
	submitters.Wait()
	if err := s.Close(); err != nil {
		s.t.Error(err)
	}

	for id := range s.fates {
		if n := s.fates[id].Load(); n != 1 {
			s.t.Errorf("task %d has %d fates", id, n)
		}
		e := &s.errands[id]
		// A task that a worker skips during a Drain settles with its context's error, and is returned later.
		if e.early.Load() && !e.drained.Load() {
			s.t.Errorf("the future of task %d settled before the task had a fate", id)
		}
		if n := e.deliveries.Load(); n > 1 || n == 0 && e.failed.Load() && !e.watched.Load() {
			s.t.Errorf("the failure of task %d was reported or returned %d times", id, n)
		}
	}
	got := s.snapshot()
	if got.Completed+got.CallerRuns != s.runs.Load() || int(got.Accepted+got.Rejected+got.CallerRuns) != len(s.fates) ||
		got.Active+got.Queued+got.Blocked+got.Workers != 0 || s.states.Load() != 0 {
		s.t.Errorf("%d tasks ran and %d states are left, with %+v", s.runs.Load(), s.states.Load(), got)
	}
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
			return plannedPanic()
		case 1:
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
	ctx, cancel := bg, context.CancelFunc(func() {})
	if random.IntN(4) == 0 {
		ctx, cancel = context.WithTimeout(bg, ticks(random))
	}
	way, delay, cancelAfter := random.IntN(8), ticks(random), ticks(random)
	offer := func() {
		var err error
		var f Future
		switch way {
		case 0:
			err = s.TryExecute(ctx, task)
		case 1:
			_, err = s.ExecuteBatch(ctx, []Task{task})
		case 2, 3, 4:
			if s.Queue == Scheduled && id%2 == 0 {
				f, err = s.Schedule(ctx, task, delay)
			} else if way == 4 && id%2 == 1 {
				f, err = s.TrySubmit(ctx, task)
			} else {
				f, err = s.Submit(ctx, task)
			}
			s.errands[id].watched.Store(true)
		default:
			err = s.Execute(ctx, task)
		}
		if err != nil {
			s.fates[id].Add(1)
		}
		calls.Go(func() {
			defer cancel()
			if f != nil {
				s.follow(f, id, way == 2, cancelAfter)
			}
		})
	}
	if mayExit && s.Policy == CallerRuns {
		calls.Go(offer)
	} else {
		offer()
	}
}

func (s *storm) follow(f Future, id int, cancel bool, after time.Duration) {
	prevented := false
	if cancel {
		time.Sleep(after / 2)
		prevented = f.Cancel()
	}
	result, err := f.Get(bg)
	if err == nil && result != id || prevented && !errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded) {
		s.t.Errorf("task %d has the outcome %d, %v; Cancel returned %v", id, result, err, prevented)
	}
	if s.fates[id].Load() == 0 && !errors.Is(err, pools.ErrShutdown) {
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
		_ = s.WaitIdle(bg)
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
			s.fates[task.ID].Add(1)
		}
	default:
		for _, task := range drainSoon(s, random) {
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
	ctx, cancel := context.WithTimeout(bg, ticks(random)/2)
	defer cancel()
	left, _ := pool.Drain(ctx)
	return left
}
