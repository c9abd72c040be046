package suite

import (
	"context"
	"iter"

	"github.com/poolgen/poolgen/runtime/pools"
)

// Generated is what every pool offers, with F as its future.
type Generated[F Future] interface {
	Execute(context.Context, Task) error
	TryExecute(context.Context, Task) error
	ExecuteBatch(context.Context, []Task) (int, error)
	Submit(context.Context, Task) (F, error)
	Call(context.Context, Task) (int, error)

	InvokeAll(context.Context, []Task) ([]int, error)
	InvokeAny(context.Context, []Task) (int, error)
	Map(context.Context, iter.Seq[Task], int) iter.Seq2[pools.Item[Task, int], error]
	Group(context.Context) *pools.Group[Task]

	WaitIdle(context.Context) error
	Shutdown(context.Context) error
	ShutdownNow() []Task
	AwaitTermination(context.Context) error
	Close() error

	Prestart() int
	Configure(...pools.Option) error
	Name() string
	State() pools.State
	Stats() pools.Stats
}

// Future is what every future offers.
type Future interface {
	Get(context.Context) (int, error)
	Done() <-chan struct{}
	Cancel() bool
}

// Pool is any generated pool.
type Pool = Generated[Future]

type adapter[F Future] struct{ Generated[F] }

// Adapt hides the type of a pool's future.
func Adapt[F Future](pool Generated[F], err error) (Pool, error) { return adapter[F]{pool}, err }

func (a adapter[F]) Submit(ctx context.Context, task Task) (Future, error) {
	return widen(a.Generated.Submit(ctx, task))
}

func widen[F Future](future F, err error) (Future, error) {
	if err != nil {
		return nil, err
	}
	return future, nil
}
