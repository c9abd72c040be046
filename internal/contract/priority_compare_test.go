//go:build withpools

package contract

import (
	"context"
	"errors"
	"iter"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/poolgen/poolgen/internal/contract/typedpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

type fragile = typedpools.Fragile

type fragileOutcomes = iter.Seq2[pools.Item[fragile, int], error]

type fragilePool[F any] interface {
	typedPool[fragile]
	TryExecute(context.Context, fragile) error
	ExecuteBatch(context.Context, []fragile) (int, error)
	Submit(context.Context, fragile) (F, error)
	TrySubmit(context.Context, fragile) (F, error)
	Call(context.Context, fragile) (int, error)
	InvokeAll(context.Context, []fragile) ([]int, error)
	InvokeAny(context.Context, []fragile) (int, error)
	Map(context.Context, iter.Seq[fragile], int) fragileOutcomes
	MapUnordered(context.Context, iter.Seq[fragile], int) fragileOutcomes
	Stream(context.Context, <-chan fragile, int) fragileOutcomes
}

type fragileHandler = func(context.Context, fragile) (int, error)

func errorOf[V any](_ V, err error) error { return err }

func errorsOf(outcomes fragileOutcomes) (all error) {
	for _, err := range outcomes {
		all = errors.Join(all, err)
	}
	return all
}

// submitInEveryWay returns the error of each submitting call.
func submitInEveryWay[F any](ctx context.Context, p fragilePool[F], task fragile) map[string]error {
	tasks, input := []fragile{task}, make(chan fragile, 1)
	input <- task
	close(input)
	group, tryGroup := p.Group(ctx), p.Group(ctx)
	group.Go(task)
	tryGroup.TryGo(task)
	return map[string]error{
		"Execute":      p.Execute(ctx, task),
		"TryExecute":   p.TryExecute(ctx, task),
		"ExecuteBatch": errorOf(p.ExecuteBatch(ctx, tasks)),
		"Submit":       errorOf(p.Submit(ctx, task)),
		"TrySubmit":    errorOf(p.TrySubmit(ctx, task)),
		"Call":         errorOf(p.Call(ctx, task)),
		"InvokeAll":    errorOf(p.InvokeAll(ctx, tasks)),
		"InvokeAny":    errorOf(p.InvokeAny(ctx, tasks)),
		"Map":          errorsOf(p.Map(ctx, slices.Values(tasks), 0)),
		"MapUnordered": errorsOf(p.MapUnordered(ctx, slices.Values(tasks), 0)),
		"Stream":       errorsOf(p.Stream(ctx, input, 0)),
		"Go":           group.Wait(),
		"TryGo":        tryGroup.Wait(),
	}
}

// runBehindGate holds the only worker while submit runs, and returns the ranks of the tasks
// that then ran, and the log.
func runBehindGate[P fragilePool[F], F any](t *testing.T, newPool func(fragileHandler, ...pools.Option) (P, error), submit func(*testing.T, P)) (ranks []int, log string) {
	var lines strings.Builder
	synctest.Test(t, func(t *testing.T) {
		gate := make(chan struct{})
		p, err := newPool(func(_ context.Context, task fragile) (int, error) {
			<-gate
			ranks = append(ranks, task.Rank)
			return 0, nil
		}, pools.WithLogger(slog.New(slog.NewTextHandler(&lines, nil))))
		must(t, err)
		must(t, p.Execute(t.Context(), fragile{}))
		submit(t, p)
		close(gate)
		must(t, p.Close())
	})
	return ranks[1:], lines.String()
}

func expectRefusals[P fragilePool[F], F any](t *testing.T, newPool func(fragileHandler, ...pools.Option) (P, error)) {
	broken := fragile{Broken: true}
	ranks, log := runBehindGate(t, newPool, func(t *testing.T, p P) {
		n, err := p.ExecuteBatch(t.Context(), []fragile{{Rank: 3}, {Rank: 1}, broken, {Rank: 9}})
		if n != 2 || err == nil {
			t.Errorf("%T: ExecuteBatch returned %d, %v", p, n, err)
		}
		for call, err := range submitInEveryWay(t.Context(), p, broken) {
			if panicked, ok := errors.AsType[*pools.PanicError](err); !ok || panicked.Value != "incomparable" {
				t.Errorf("%T: %s returned %v", p, call, err)
			}
		}
		must(t, p.Execute(t.Context(), fragile{Rank: 2}))
	})
	if !slices.Equal(ranks, []int{1, 2, 3}) || log != "" {
		t.Errorf("the ranks %v ran, and the log has %q", ranks, log)
	}
}

func TestEveryCallRefusesAPriorityThatCannotBeComparedWithItself(t *testing.T) {
	expectRefusals(t, typedpools.NewFragilePool)
	expectRefusals(t, typedpools.NewFragileFlowPool)
}

func expectTies[P fragilePool[F], F any](t *testing.T, newPool func(fragileHandler, ...pools.Option) (P, error)) {
	arrivals := []int{3, 1, 4, 2}
	ranks, log := runBehindGate(t, newPool, func(t *testing.T, p P) {
		for _, rank := range arrivals {
			must(t, p.Execute(t.Context(), fragile{Rank: rank, Clashing: true}))
		}
	})
	if !slices.Equal(ranks, arrivals) || !strings.Contains(log, "Compare") || !strings.Contains(log, "incomparable") {
		t.Errorf("the ranks %v ran, and the log has %q", ranks, log)
	}
}

func TestALaterPanicInCompareIsATieAndIsLogged(t *testing.T) {
	expectTies(t, typedpools.NewFragilePool)
	expectTies(t, typedpools.NewFragileFlowPool)
}

// Ties among only some of the tasks leave no consistent order.
func expectEachOnce[P fragilePool[F], F any](t *testing.T, newPool func(fragileHandler, ...pools.Option) (P, error)) {
	const tasks = 100
	ranks, _ := runBehindGate(t, newPool, func(t *testing.T, p P) {
		for i := range tasks {
			must(t, p.Execute(t.Context(), fragile{Rank: i * 37 % tasks, Clashing: i%2 == 0}))
		}
	})
	slices.Sort(ranks)
	if len(ranks) != tasks || len(slices.Compact(ranks)) != tasks {
		t.Errorf("the ranks %v ran", ranks)
	}
}

func TestEveryTaskRunsOnceDespitePanicsInCompare(t *testing.T) {
	expectEachOnce(t, typedpools.NewFragilePool)
	expectEachOnce(t, typedpools.NewFragileFlowPool)
}
