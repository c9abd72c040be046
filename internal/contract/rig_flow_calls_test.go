//go:build withpools

package contract

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/poolgen/poolgen/runtime/pools"
)

type jobOutcomes = iter.Seq2[pools.Item[Job, string], error]

// caller is a pool, as far as its calls wait for a task.
type caller interface {
	Call(context.Context, Job) (string, error)
	InvokeAll(context.Context, []Job) ([]string, error)
	InvokeAny(context.Context, []Job) (string, error)
	Map(context.Context, iter.Seq[Job], int) jobOutcomes
	MapUnordered(context.Context, iter.Seq[Job], int) jobOutcomes
	Stream(context.Context, <-chan Job, int) jobOutcomes
	Group(context.Context) *pools.Group[Job]
}

// waitingJobCall submits one job, and returns the error that it gets for that.
type waitingJobCall[P caller] func(context.Context, P, Job) error

// waitingJobCalls returns each call that waits for its task, by name.
func waitingJobCalls[P caller]() map[string]waitingJobCall[P] {
	return map[string]waitingJobCall[P]{
		"Call": func(ctx context.Context, p P, j Job) error {
			_, err := p.Call(ctx, j)
			return err
		},
		"InvokeAll": func(ctx context.Context, p P, j Job) error {
			_, err := p.InvokeAll(ctx, []Job{j})
			return err
		},
		"InvokeAny": func(ctx context.Context, p P, j Job) error {
			_, err := p.InvokeAny(ctx, []Job{j})
			return err
		},
		"Map": func(ctx context.Context, p P, j Job) error {
			return errorFor(j, p.Map(ctx, slices.Values([]Job{j}), 0))
		},
		"MapUnordered": func(ctx context.Context, p P, j Job) error {
			return errorFor(j, p.MapUnordered(ctx, slices.Values([]Job{j}), 0))
		},
		"Stream": func(ctx context.Context, p P, j Job) error {
			input := make(chan Job, 1)
			input <- j
			close(input)
			return errorFor(j, p.Stream(ctx, input, 0))
		},
		"Group": func(ctx context.Context, p P, j Job) error {
			group := p.Group(ctx)
			group.Go(j)
			return group.Wait()
		},
	}
}

// errorFor reads all the outcomes, and returns the error that comes with j.
func errorFor(j Job, all jobOutcomes) error {
	found := errors.New("the job was not yielded")
	for item, err := range all {
		if item.Task.Name == j.Name {
			found = err
		}
	}
	return found
}
