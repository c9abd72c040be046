package typed

import (
	"context"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/poolgen/poolgen/runtime/pools"
)

type pool[T any] interface {
	Execute(context.Context, T) error
	Group(context.Context) *pools.Group[T]
	Stats() pools.Stats
	Close() error
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expectOrder queues the tasks behind the first, and wants them to run in the order of the indexes.
func expectOrder[T comparable, P pool[T]](t *testing.T, newPool func(func(context.Context, T) error, ...pools.Option) (P, error), tasks []T, indexes ...int) {
	synctest.Test(t, func(t *testing.T) {
		var got []int
		gate := make(chan struct{})
		p, err := newPool(func(_ context.Context, task T) error {
			<-gate
			got = append(got, slices.Index(tasks, task))
			return nil
		})
		check(t, err)
		for _, task := range tasks {
			check(t, p.Execute(t.Context(), task))
		}
		close(gate)
		check(t, p.Close())
		if !slices.Equal(got, indexes) {
			t.Errorf("%T ran %v, want %v", p, got, indexes)
		}
	})
}

func TestATaskIsItsOwnPriority(t *testing.T) {
	numbers := []int{9, 3, -1, 2}
	expectOrder(t, NewNumberPool, numbers, 0, 2, 3, 1)
	expectOrder(t, NewNumberFlowPool, numbers, 0, 2, 3, 1)

	moments := []time.Time{time.Unix(9, 0), time.Unix(3, 0), time.Unix(1, 0), time.Unix(2, 0)}
	expectOrder(t, NewMomentPool, moments, 0, 2, 3, 1)
	expectOrder(t, NewMomentFlowPool, moments, 0, 2, 3, 1)
}

func TestPrioritiesThatCompareEqualKeepTheirOrder(t *testing.T) {
	jobs := []job{{"a", version{9, 9}}, {"b", version{2, 0}}, {"c", version{1, 5}}, {"d", version{2, 0}}, {"e", version{1, 2}}, {"f", version{2, 0}}}
	expectOrder(t, NewJobPool, jobs, 0, 4, 2, 1, 3, 5)
	expectOrder(t, NewJobFlowPool, jobs, 0, 4, 2, 1, 3, 5)
}

func expectKeys[P pool[string]](t *testing.T, newPool func(func(context.Context, string) error, ...pools.Option) (P, error)) {
	synctest.Test(t, func(t *testing.T) {
		p, err := newPool(func(context.Context, string) error { time.Sleep(time.Second); return nil })
		check(t, err)
		for _, task := range []string{"a", "a", "b", "a"} {
			check(t, p.Execute(t.Context(), task))
		}
		synctest.Wait()
		if s := p.Stats(); s.Active != 2 || s.Queued != 2 {
			t.Errorf("%T has %+v, want one active task for each key", p, s)
		}
		check(t, p.Close())
	})
}

func TestATaskIsItsOwnKey(t *testing.T) {
	expectKeys(t, NewKeyPool)
	expectKeys(t, NewKeyFlowPool)
	expectKeys(t, NewKeyScheduledPool)
}

func expectNoResults[P pool[int]](t *testing.T, newPool func(func(context.Context, int) (*page, error), ...pools.Option) (P, error)) {
	synctest.Test(t, func(t *testing.T) {
		results := make([]weak.Pointer[page], 100)
		p, err := newPool(func(_ context.Context, i int) (*page, error) {
			result := new(page)
			results[i] = weak.Make(result)
			return result, nil
		})
		check(t, err)
		group := p.Group(t.Context())
		for i := range results {
			group.Go(i)
		}
		synctest.Wait()
		runtime.GC()
		if i := slices.IndexFunc(results, func(r weak.Pointer[page]) bool { return r.Value() != nil }); i >= 0 {
			t.Errorf("a group of %T holds the result of task %d", p, i)
		}
		check(t, group.Wait())
		check(t, p.Close())
	})
}

func TestAGroupKeepsNoResult(t *testing.T) {
	expectNoResults(t, NewLargePool)
	expectNoResults(t, NewLargeFlowPool)
}
