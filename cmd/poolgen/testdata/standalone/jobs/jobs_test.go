package jobs

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"example.com/standalone/internal/poolrt/pools"
)

var ctx = context.Background()

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type doubler interface {
	io.Closer
	Call(context.Context, int) (int, error)
}

func doubles[P doubler](t *testing.T, newPool func(...pools.Option) (P, error)) {
	t.Helper()
	pool, err := newPool()
	check(t, err)
	if got, err := pool.Call(ctx, 21); got != 42 || err != nil {
		t.Errorf("%T gave %d, %v", pool, got, err)
	}
	check(t, pool.Close())
	if _, err := pool.Call(ctx, 1); !errors.Is(err, pools.ErrShutdown) {
		t.Errorf("%T gave %v once closed", pool, err)
	}
}

func TestEveryKindRunsATask(t *testing.T) {
	doubles(t, NewPlainPool)
	doubles(t, NewCachedPool)
	doubles(t, NewOldestPool)
	doubles(t, NewStatefulPool)
	doubles(t, NewScheduledPool)
	doubles(t, NewTreePool)
	doubles(t, NewFlowPool)
	doubles(t, NewBatchPool)
	doubles(t, NewWeighedPool)
	doubles(t, NewMergingPool)
}

type executor[T any] interface {
	io.Closer
	Execute(context.Context, T) error
}

// orderOf queues tasks behind one that holds the only worker, and returns them as they ran.
func orderOf[T any, P executor[T]](t *testing.T, newPool func(func(context.Context, T) error, ...pools.Option) (P, error), tasks []T) []T {
	t.Helper()
	var ran []T
	release := make(chan struct{})
	pool, err := newPool(func(_ context.Context, task T) error {
		<-release
		ran = append(ran, task)
		return nil
	})
	check(t, err)
	check(t, pool.Execute(ctx, tasks[0]))
	for _, task := range tasks {
		check(t, pool.Execute(ctx, task))
	}
	close(release)
	check(t, pool.Close())
	return ran[1:]
}

func equal[T comparable](t *testing.T, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTimesRunEarliestFirstAndTiesInOrderOfArrival(t *testing.T) {
	var jobs []Job
	for i := range 100 {
		// Equal instants in different zones are a tie, though they differ under ==.
		jobs = append(jobs, Job{string(rune('A' + i)), time.Unix(int64(i*7%13), 0).In(time.FixedZone("", i))})
	}
	want := slices.Clone(jobs)
	slices.SortStableFunc(want, func(a, b Job) int { return a.Due.Compare(b.Due) })
	equal(t, orderOf(t, NewDeadlinePool, jobs), want)
	equal(t, orderOf(t, NewFlowDeadlinePool, jobs), want)
}

func TestATaskIsItsOwnPriority(t *testing.T) {
	a, b, c := &Rank{1}, &Rank{2}, &Rank{3}
	equal(t, orderOf(t, NewRankPool, []*Rank{c, a, b}), []*Rank{a, b, c})
	equal(t, orderOf(t, NewFlowRankPool, []*Rank{c, a, b}), []*Rank{a, b, c})
}

func TestAnOrderedTypeKeepsItsOrder(t *testing.T) {
	equal(t, orderOf(t, NewLevelPool, []Level{2, 3, 1}), []Level{1, 2, 3})
	equal(t, orderOf(t, NewFlowLevelPool, []Level{2, 3, 1}), []Level{1, 2, 3})
}

func refusesNil[P executor[*Rank]](t *testing.T, newPool func(func(context.Context, *Rank) error, ...pools.Option) (P, error)) {
	t.Helper()
	pool, err := newPool(func(context.Context, *Rank) error { return nil })
	check(t, err)
	var panicked *pools.PanicError
	if err := pool.Execute(ctx, nil); !errors.As(err, &panicked) {
		t.Errorf("%T gave %v", pool, err)
	}
	check(t, pool.Close())
}

func TestAPriorityThatCannotBeComparedIsRefused(t *testing.T) {
	refusesNil(t, NewRankPool)
	refusesNil(t, NewFlowRankPool)
}

type handlerKey struct{}

// The runtime takes contexts apart by reflection, which depends on the version of Go.
func TestADelayedTaskGetsTheHandlersValuesAndNotTheHooks(t *testing.T) {
	var pool *TracedPool
	got := make(chan []any, 1)
	pool, err := NewTracedPool(func(ctx context.Context, n int) error {
		if n == 3 {
			got <- []any{ctx.Value(hookKey{}), ctx.Value(handlerKey{})}
			return nil
		}
		ctx, cancel := context.WithCancel(context.WithValue(ctx, handlerKey{}, n))
		defer cancel()
		ctx, cancel = context.WithTimeout(ctx, time.Hour)
		defer cancel()
		_, err := pool.Schedule(ctx, n+1, time.Millisecond)
		return err
	})
	check(t, err)
	check(t, pool.Execute(ctx, 0))
	equal(t, <-got, []any{1, 2})
	check(t, pool.Close())
}

func TestATaskIsItsOwnKey(t *testing.T) {
	var startedA atomic.Int32
	release := make(chan struct{})
	pool, err := NewKeyedPool(func(_ context.Context, key string) error {
		if key == "a" {
			startedA.Add(1)
			<-release
		}
		return nil
	})
	check(t, err)
	check(t, pool.Execute(ctx, "a"))
	check(t, pool.Execute(ctx, "a"))
	// The second worker is free for b only if the second a waits for its key.
	soon, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	check(t, pool.Call(soon, "b"))
	close(release)
	check(t, pool.Close())
	if n := startedA.Load(); n != 2 {
		t.Errorf("%d tasks of a ran", n)
	}
}
