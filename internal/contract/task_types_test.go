//go:build withpools

package contract

import (
	"context"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/poolgen/poolgen/internal/contract/typedpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

type typedPool[T any] interface {
	Execute(context.Context, T) error
	Group(context.Context) *pools.Group[T]
	Stats() pools.Stats
	Close() error
}

// expectOrder queues the tasks behind the first, and wants them to run in the order of the indexes.
func expectOrder[T comparable, P typedPool[T]](t *testing.T, newPool func(func(context.Context, T) error, ...pools.Option) (P, error), tasks []T, indexes ...int) {
	synctest.Test(t, func(t *testing.T) {
		var got []int
		gate := make(chan struct{})
		p, err := newPool(func(_ context.Context, task T) error {
			<-gate
			got = append(got, slices.Index(tasks, task))
			return nil
		})
		must(t, err)
		for _, task := range tasks {
			must(t, p.Execute(t.Context(), task))
		}
		close(gate)
		must(t, p.Close())
		if !slices.Equal(got, indexes) {
			t.Errorf("%T ran %v, want %v", p, got, indexes)
		}
	})
}

func TestATaskIsItsOwnPriority(t *testing.T) {
	numbers := []int{9, 3, -1, 2}
	expectOrder(t, typedpools.NewNumberPool, numbers, 0, 2, 3, 1)
	expectOrder(t, typedpools.NewNumberFlowPool, numbers, 0, 2, 3, 1)

	moments := []time.Time{time.Unix(9, 0), time.Unix(3, 0), time.Unix(1, 0), time.Unix(2, 0)}
	expectOrder(t, typedpools.NewMomentPool, moments, 0, 2, 3, 1)
	expectOrder(t, typedpools.NewMomentFlowPool, moments, 0, 2, 3, 1)
}

func TestPrioritiesThatCompareEqualKeepTheirOrder(t *testing.T) {
	jobs := []typedpools.Job{
		{Name: "a", Rank: typedpools.Version{Major: 9, Minor: 9}},
		{Name: "b", Rank: typedpools.Version{Major: 2, Minor: 0}},
		{Name: "c", Rank: typedpools.Version{Major: 1, Minor: 5}},
		{Name: "d", Rank: typedpools.Version{Major: 2, Minor: 0}},
		{Name: "e", Rank: typedpools.Version{Major: 1, Minor: 2}},
		{Name: "f", Rank: typedpools.Version{Major: 2, Minor: 0}},
	}
	expectOrder(t, typedpools.NewJobPool, jobs, 0, 4, 2, 1, 3, 5)
	expectOrder(t, typedpools.NewJobFlowPool, jobs, 0, 4, 2, 1, 3, 5)
}

func expectKeys[P typedPool[string]](t *testing.T, newPool func(func(context.Context, string) error, ...pools.Option) (P, error)) {
	synctest.Test(t, func(t *testing.T) {
		p, err := newPool(func(context.Context, string) error { time.Sleep(time.Second); return nil })
		must(t, err)
		for _, task := range []string{"a", "a", "b", "a"} {
			must(t, p.Execute(t.Context(), task))
		}
		synctest.Wait()
		if s := p.Stats(); s.Active != 2 || s.Queued != 2 {
			t.Errorf("%T has %+v, want one active task for each key", p, s)
		}
		must(t, p.Close())
	})
}

func TestATaskIsItsOwnKey(t *testing.T) {
	expectKeys(t, typedpools.NewKeyPool)
	expectKeys(t, typedpools.NewKeyFlowPool)
	expectKeys(t, typedpools.NewKeyScheduledPool)
}

func expectNoResults[P typedPool[int]](t *testing.T, newPool func(func(context.Context, int) (*typedpools.Page, error), ...pools.Option) (P, error)) {
	synctest.Test(t, func(t *testing.T) {
		results := make([]weak.Pointer[typedpools.Page], 100)
		p, err := newPool(func(_ context.Context, i int) (*typedpools.Page, error) {
			result := new(typedpools.Page)
			results[i] = weak.Make(result)
			return result, nil
		})
		must(t, err)
		group := p.Group(t.Context())
		for i := range results {
			group.Go(i)
		}
		synctest.Wait()
		runtime.GC()
		if i := slices.IndexFunc(results, func(r weak.Pointer[typedpools.Page]) bool { return r.Value() != nil }); i >= 0 {
			t.Errorf("a group of %T holds the result of task %d", p, i)
		}
		must(t, group.Wait())
		must(t, p.Close())
	})
}

func TestAGroupKeepsNoResult(t *testing.T) {
	expectNoResults(t, typedpools.NewLargePool)
	expectNoResults(t, typedpools.NewLargeFlowPool)
}
