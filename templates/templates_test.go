package templates

import (
	"context"
	"errors"
	"iter"
	"log/slog"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

// The behaviour of generated pools is tested elsewhere. These tests keep the templates
// runnable as they stand, which is the quick way to debug an engine.

var errPlanned = errors.New("planned")

// fixture is a pool of the present variant.
type fixture struct {
	*XPool
	runs   atomic.Uint64
	mu     sync.Mutex
	events map[string]uint64
}

// forEachVariant runs test on the variants that have an option, and then checks that the pool's counts add up.
func forEachVariant(t *testing.T, when func(Options) bool, test func(*testing.T, *fixture)) {
	for seed, v := range variants() {
		if !when(v.Options) {
			continue
		}
		v.become()
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t)
			test(t, f)
			f.ShutdownNow()
			must(t, f.AwaitTermination(t.Context()))
			if s := f.Stats(); s.Active != 0 || s.Queued != 0 || s.Workers != 0 || s.LargestWorkers > 2 && !opt.ForkJoin() {
				t.Errorf("the pool ended with %+v", s)
			}
			if opt.Terminated() && f.events["terminated"] != 1 {
				t.Errorf("the hooks ran %v", f.events)
			}
		})
		if t.Failed() {
			t.Fatalf("seed %d:\n%s\n%+v", seed, v.text, opt.Funcs)
		}
	}
}

func always(Options) bool { return true }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{events: map[string]uint64{}}
	hear := func(event string) error {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.events[event]++
		if event == "start" && opt.StartFails() && f.events[event] == 1 {
			return errPlanned
		}
		return nil
	}
	handle := func(ctx context.Context, _ xPoolState, task xPoolTask) (xPoolResult, error) { return task.run(ctx) }
	var err error
	f.XPool, err = NewXPool(hear, handle, pools.WithLogger(slog.New(slog.DiscardHandler)))
	must(t, err)
	return f
}

// task takes a millisecond, and yields n.
func (f *fixture) task(n int) xPoolTask {
	return f.taskThat(n, func() error { return nil })
}

func (f *fixture) taskThat(n int, end func() error) xPoolTask {
	return xPoolTask{key: xPoolKey(n % 3), weight: n % 4, run: func(context.Context) (xPoolResult, error) {
		f.runs.Add(1)
		time.Sleep(time.Millisecond)
		return xPoolResult(n), end()
	}}
}

// mishap fails in each way that the variant survives, or not at all.
func mishap(n int) error {
	switch {
	case n%8 == 0 && opt.Recover():
		panic("planned")
	case n%8 == 1:
		runtime.Goexit()
	case n%8 == 2:
		return errPlanned
	}
	return nil
}

func TestEveryTaskIsAccountedFor(t *testing.T) {
	forEachVariant(t, always, func(t *testing.T, f *fixture) {
		const tasks = 40
		var submitters sync.WaitGroup
		for i := range tasks {
			task := f.taskThat(i, func() error { return mishap(i) })
			submitters.Go(func() {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				if i%3 == 0 {
					_ = f.Execute(ctx, task)
				} else if future, err := f.Submit(ctx, task); err == nil {
					if i%5 == 0 {
						future.Cancel()
					} else if i%7 == 0 && !opt.ForkJoin() {
						cancel()
					}
					_, _ = future.Get(t.Context())
				}
			})
		}
		submitters.Wait()
		must(t, f.WaitIdle(t.Context()))
		err := f.Close()

		s, runs := f.Stats(), f.runs.Load()
		// Every future has been read, so only failures that no hook has got are left for Close.
		lost, isIncomplete := errors.AsType[*pools.IncompleteError](err)
		if err != nil && (!isIncomplete || opt.ErrorHook() || lost.Dropped > 0 || lost.Failed > s.Failed+s.CallerRuns) {
			t.Errorf("Close returned %v, and the pool counts %+v", err, s)
		}
		// A fork is skipped once its root is cancelled, and a task fails unrun if its worker cannot
		// start or its batch breaks off.
		exact, counted := !opt.ForkJoin() && !opt.StartFails() && !opt.Batch(), s.Completed+s.CallerRuns+s.Retried
		if s.Accepted+s.Rejected+s.CallerRuns != tasks || counted < runs || exact && counted != runs {
			t.Errorf("%d of %d tasks ran, and the pool counts %+v", runs, tasks, s)
		}
		if (opt.After() || opt.AfterEach()) && f.events["after"] != counted || opt.RetryHook() && f.events["retry"] < s.Retried {
			t.Errorf("the pool counts %+v, with the hooks %v", s, f.events)
		}
	})
}

func TestBulkCallsRunEveryTask(t *testing.T) {
	forEachVariant(t, func(o Options) bool { return o.Result() && !o.StartFails() && !o.Coalesce() }, func(t *testing.T, f *fixture) {
		ctx, want := t.Context(), []xPoolResult{0, 1, 2, 3, 4, 5, 6, 7}
		var tasks []xPoolTask
		for n := range want {
			tasks = append(tasks, f.task(n))
		}
		f.Prestart()
		if got, err := f.Call(ctx, tasks[7]); got != 7 || err != nil {
			t.Errorf("Call = %v, %v", got, err)
		}
		if got, err := f.InvokeAll(ctx, tasks); !slices.Equal(got, want) || err != nil {
			t.Errorf("InvokeAll = %v, %v", got, err)
		}
		if got, err := f.InvokeAny(ctx, tasks[3:4]); got != 3 || err != nil {
			t.Errorf("InvokeAny = %v, %v", got, err)
		}
		var got []xPoolResult
		for item, err := range f.Map(ctx, slices.Values(tasks), 0) {
			must(t, err)
			got = append(got, item.Result)
		}
		if !slices.Equal(got, want) {
			t.Errorf("Map yields %v", got)
		}
		input := make(chan xPoolTask, len(tasks))
		for _, task := range tasks {
			input <- task
		}
		close(input)
		for _, items := range []iter.Seq2[pools.Item[xPoolTask, xPoolResult], error]{f.Stream(ctx, input, 0), f.MapUnordered(ctx, slices.Values(tasks), 0)} {
			got := make([]xPoolResult, len(want))
			for item, err := range items {
				must(t, err)
				got[item.Index] = item.Result
			}
			if !slices.Equal(got, want) {
				t.Errorf("Stream or MapUnordered yields %v", got)
			}
		}
		group := f.Group(ctx)
		group.Go(f.taskThat(0, func() error { return errPlanned }))
		if err := group.Wait(); !errors.Is(err, errPlanned) {
			t.Errorf("Wait = %v", err)
		}
	})
}

func TestALongQueueLosesNothing(t *testing.T) {
	forEachVariant(t, func(o Options) bool { return o.NotFlow() && !o.Synchronous() && !o.StartFails() && o.Block() }, func(t *testing.T, f *fixture) {
		const batch, cancelled = 300, 400
		must(t, f.Configure(pools.WithQueueCapacity(batch+cancelled)))
		var tasks []xPoolTask
		for n := range batch {
			tasks = append(tasks, f.task(n))
		}
		_, err := f.ExecuteBatch(t.Context(), tasks)
		must(t, err)
		for n := range cancelled {
			if future, err := f.Submit(t.Context(), f.task(n)); err != nil || !future.Cancel() {
				t.Fatalf("task %d was not withdrawn: %v", n, err)
			}
		}
		time.Sleep(batch / 4 * time.Millisecond)
		left := f.ShutdownNow()
		must(t, f.AwaitTermination(t.Context()))
		if done := f.Stats().Completed; len(left) == 0 || int(done)+len(left) != batch {
			t.Errorf("of %d tasks, %d ran and %d came back", batch, done, len(left))
		}
	})
}

func TestDrainReturnsWhatIsRunningAndWaiting(t *testing.T) {
	forEachVariant(t, func(o Options) bool { return !o.Synchronous() && !o.StartFails() && !o.Batch() && !o.Coalesce() }, func(t *testing.T, f *fixture) {
		must(t, f.Configure(pools.WithQueueCapacity(9)))
		const tasks = 6
		for n := range tasks {
			_, err := f.TrySubmit(t.Context(), f.taskThat(n, func() error { time.Sleep(time.Minute); return errPlanned }))
			must(t, err)
		}
		time.Sleep(time.Second)
		if s := f.Stats(); opt.Inspect() && (len(f.Running()) != s.Active || len(f.Waiting(tasks)) != s.Queued || len(f.Waiting(1)) != 1) {
			t.Errorf("%d tasks are listed as running and %d as waiting, with %+v", len(f.Running()), len(f.Waiting(tasks)), s)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if left, err := f.Drain(ctx); len(left) != tasks || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("Drain returned %d tasks and %v", len(left), err)
		}
	})
}

// hourly is a calendar that ends at a given time.
type hourly struct{ end time.Time }

func (c hourly) Next(after time.Time) time.Time {
	next := after.Truncate(time.Hour).Add(time.Hour)
	return pick(next.After(c.end), time.Time{}, next)
}

func TestACalendarRunsATaskUntilItEnds(t *testing.T) {
	forEachVariant(t, func(o Options) bool { return o.Scheduled() && !o.StartFails() }, func(t *testing.T, f *fixture) {
		future, err := f.ScheduleOn(t.Context(), f.task(1), hourly{time.Now().Add(3 * time.Hour)})
		must(t, err)
		if _, err := future.Get(t.Context()); err != nil || f.runs.Load() != 3 {
			t.Errorf("%d runs ended with %v", f.runs.Load(), err)
		}
	})
}

func TestAPauseHoldsTasksBack(t *testing.T) {
	forEachVariant(t, func(o Options) bool { return o.Pause() && !o.StartFails() }, func(t *testing.T, f *fixture) {
		ran := func(want uint64) {
			t.Helper()
			time.Sleep(time.Second)
			if f.runs.Load() != want {
				t.Errorf("%d tasks ran, want %d", f.runs.Load(), want)
			}
		}
		f.Pause()
		must(t, f.Execute(t.Context(), f.task(1)))
		must(t, f.AwaitPause(t.Context()))
		ran(0)
		f.Resume()
		if opt.FlowKeyed() {
			f.PauseKey(2, time.Hour)
			must(t, f.Execute(t.Context(), f.task(2)))
			ran(1)
			f.ResumeKey(2)
		}
		ran(pick[uint64](opt.FlowKeyed(), 2, 1))
	})
}

func TestAKeyWithItsOwnLimitsStillRuns(t *testing.T) {
	forEachVariant(t, func(o Options) bool { return o.Spec.Flow.PerKey.Rate.N > 0 && !o.StartFails() }, func(t *testing.T, f *fixture) {
		must(t, f.ConfigureKey(1, pools.WithKeyRate(1, time.Second, 1)))
		_, err := f.Call(t.Context(), f.task(1))
		must(t, err)
		must(t, f.ConfigureKey(1))
	})
}

func TestSeriesEndAsTheSpecSays(t *testing.T) {
	forEachVariant(t, func(o Options) bool { return o.Scheduled() && !o.StartFails() }, func(t *testing.T, f *fixture) {
		ctx := t.Context()
		outcome := func(future *XFuture, want error) {
			t.Helper()
			if _, err := future.Get(ctx); !errors.Is(err, want) {
				t.Errorf("the outcome is %v, want %v", err, want)
			}
		}
		failing, err := f.ScheduleWithFixedDelay(ctx, f.taskThat(0, func() error { return errPlanned }), 0, time.Second)
		must(t, err)
		time.Sleep(time.Second + 3*time.Millisecond/2) // its second run
		failing.Cancel()
		outcome(failing, pick(opt.StopOnFailure(), errPlanned, context.Canceled))

		steady, err := f.ScheduleAtFixedRate(ctx, f.task(1), 0, time.Second)
		must(t, err)
		later, err := f.ScheduleAt(ctx, f.task(2), time.Now().Add(time.Minute))
		must(t, err)
		time.Sleep(time.Second / 2)
		go func() { _ = f.Close() }()
		outcome(later, pick(opt.DelayedDrains(), nil, pools.ErrShutdown))
		time.Sleep(time.Second / 2)
		f.ShutdownNow()
		outcome(steady, pools.ErrShutdown)
	})
}

// tree forks its leaves in pairs, and joins both, one or neither, in either order.
func (f *fixture) tree(from, n int, end func(int) error) xPoolTask {
	if n == 1 {
		return f.taskThat(1, func() error { return end(from) })
	}
	return xPoolTask{split: func(s *XScope) (xPoolResult, error) {
		forks := []XFork{s.Fork(f.tree(from, n/2, end)), s.Fork(f.tree(from+n/2, n/2, end))}
		switch from / n % 4 {
		case 1:
			slices.Reverse(forks)
		case 2:
			s.Block(func() { time.Sleep(time.Millisecond) })
		case 3:
			return xPoolResult(n), nil
		}
		var sum xPoolResult
		for _, fork := range forks {
			part, err := fork.Join()
			sum += part
			if err != nil {
				return 0, err
			}
		}
		return sum, nil
	}}
}

// pairs is tree by way of Both.
func (f *fixture) pairs(from, n int, end func(int) error) xPoolTask {
	if n == 1 {
		return f.tree(from, n, end)
	}
	return xPoolTask{split: func(s *XScope) (xPoolResult, error) {
		first, second, err := s.Both(f.pairs(from, n/2, end), f.pairs(from+n/2, n/2, end))
		return first + second, err
	}}
}

func TestForksAreAllJoined(t *testing.T) { testTrees(t, (*fixture).tree) }

func TestBothRunsEveryPair(t *testing.T) { testTrees(t, (*fixture).pairs) }

func testTrees(t *testing.T, tree func(f *fixture, from, n int, end func(int) error) xPoolTask) {
	forEachVariant(t, func(o Options) bool { return o.ForkJoin() && o.Result() }, func(t *testing.T, f *fixture) {
		const leaves = 64
		if sum, err := f.Call(t.Context(), tree(f, 0, leaves, func(int) error { return nil })); sum != leaves || err != nil || f.runs.Load() != leaves {
			t.Errorf("%d leaves ran, and gave %d, %v", f.runs.Load(), sum, err)
		}
		for bad := 1; bad < leaves; bad += 5 {
			end := func(n int) error { return mishap(pick(n == bad, pick(opt.Recover(), bad%3, 1+bad%2), 3)) }
			if _, err := f.Call(t.Context(), tree(f, 0, leaves, end)); err == nil {
				t.Errorf("the failure of leaf %d was lost", bad)
			}
		}
	})
}
