package bulkcall

import (
	"context"
	"errors"
	"iter"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

type outcomes = iter.Seq2[pools.Item[int, int], error]

// mapper starts one of the calls that share the window loop.
type mapper func(ctx context.Context, window int, tasks ...int) outcomes

func forEachMapper(t *testing.T, test func(t *testing.T, name string, p *fakePool, run mapper)) {
	t.Helper()
	for _, name := range []string{"Map", "MapUnordered", "Stream"} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p, runner := newFakePool(t)
				test(t, name, p, func(ctx context.Context, window int, tasks ...int) outcomes {
					switch name {
					case "Map":
						return runner.Map(ctx, slices.Values(tasks), window)
					case "MapUnordered":
						return runner.MapUnordered(ctx, slices.Values(tasks), window)
					}
					input := make(chan int, len(tasks))
					for _, task := range tasks {
						input <- task
					}
					close(input)
					return Stream(ctx, runner, input, window)
				})
			})
		})
	}
}

func TestTheWindowLimitsOutstandingTasks(t *testing.T) {
	forEachMapper(t, func(t *testing.T, name string, p *fakePool, run mapper) {
		start := time.Now()
		var results []int
		for item, err := range run(t.Context(), 2, 5, 1, 2) {
			if err != nil {
				t.Error(err)
			}
			results = append(results, item.Result)
		}
		// In input order, the third task has no place until the first has been yielded.
		want, seconds := []int{50, 10, 20}, 7
		if name == "MapUnordered" {
			want, seconds = []int{10, 20, 50}, 5
		}
		if !slices.Equal(results, want) {
			t.Errorf("got %v, want %v", results, want)
		}
		p.wantDone(t, start, seconds)
	})
}

func TestABreakCancelsOutstandingTasks(t *testing.T) {
	forEachMapper(t, func(t *testing.T, _ string, p *fakePool, run mapper) {
		start := time.Now()
		for _, err := range run(t.Context(), 3, 1, -2, 100, 100) {
			if errors.Is(err, errTask) {
				break
			}
		}
		p.wantDone(t, start, 2)
	})
}

func TestTheEndOfTheContextYieldsOutstandingTasksAndThenItsError(t *testing.T) {
	forEachMapper(t, func(t *testing.T, _ string, p *fakePool, run mapper) {
		start := time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		var errs []error
		for _, err := range run(ctx, 2, 100, 100, 100) {
			errs = append(errs, err)
		}
		want := []error{context.Canceled, context.Canceled, context.DeadlineExceeded}
		if !slices.Equal(errs, want) {
			t.Errorf("got %v, want %v", errs, want)
		}
		p.wantDone(t, start, 1)
	})
}

func TestAStreamYieldsWhileItWaitsForInputUntilThePoolCloses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, runner := newFakePool(t)
		input := make(chan int, 1)
		input <- 1
		var errs []error
		for _, err := range Stream(t.Context(), runner, input, 4) {
			errs = append(errs, err)
			p.base.ShutdownNow()
		}
		if want := []error{nil, pools.ErrShutdown}; !slices.Equal(errs, want) {
			t.Errorf("got %v, want %v", errs, want)
		}
	})
}
