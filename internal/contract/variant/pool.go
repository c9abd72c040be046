package variant

import (
	"context"
	"iter"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

// Generated is what every pool offers, with F as its future.
type Generated[F Future] interface {
	Execute(context.Context, Task) error
	TryExecute(context.Context, Task) error
	ExecuteBatch(context.Context, []Task) (int, error)
	Submit(context.Context, Task) (F, error)
	TrySubmit(context.Context, Task) (F, error)
	Call(context.Context, Task) (int, error)

	InvokeAll(context.Context, []Task) ([]int, error)
	InvokeAny(context.Context, []Task) (int, error)
	Map(context.Context, iter.Seq[Task], int) iter.Seq2[pools.Item[Task, int], error]
	MapUnordered(context.Context, iter.Seq[Task], int) iter.Seq2[pools.Item[Task, int], error]
	Stream(context.Context, <-chan Task, int) iter.Seq2[pools.Item[Task, int], error]
	Group(context.Context) *pools.Group[Task]

	WaitIdle(context.Context) error
	Shutdown(context.Context) error
	ShutdownNow() []Task
	Drain(context.Context) ([]Task, error)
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

// Pool is any generated pool. One that is asked for a method that it lacks panics.
type Pool interface {
	Generated[Future]
	scheduling[Future]
	Pausing() Pausing
	KeyPausing() KeyPausing
	ConfigureKey(key int, opts ...pools.Option) error
}

// Pausing is what the key pause adds.
type Pausing interface {
	Pause()
	Resume()
	AwaitPause(context.Context) error
}

// KeyPausing is what that adds to a keyed pool.
type KeyPausing interface {
	PauseKey(key int, d time.Duration)
	ResumeKey(key int)
}

type adapter[F Future] struct{ Generated[F] }

// Adapt hides the type of a pool's future.
func Adapt[F Future](pool Generated[F], err error) (Pool, error) { return adapter[F]{pool}, err }

func (a adapter[F]) Submit(ctx context.Context, task Task) (Future, error) {
	return widen(a.Generated.Submit(ctx, task))
}

func (a adapter[F]) TrySubmit(ctx context.Context, task Task) (Future, error) {
	return widen(a.Generated.TrySubmit(ctx, task))
}

func (a adapter[F]) Pausing() Pausing       { return a.Generated.(Pausing) }
func (a adapter[F]) KeyPausing() KeyPausing { return a.Generated.(KeyPausing) }

// keyConfiguring is what the key per_key adds.
type keyConfiguring interface {
	ConfigureKey(key int, opts ...pools.Option) error
}

func (a adapter[F]) ConfigureKey(key int, opts ...pools.Option) error {
	return a.Generated.(keyConfiguring).ConfigureKey(key, opts...)
}

// scheduling is what a scheduled pool adds.
type scheduling[F Future] interface {
	Schedule(context.Context, Task, time.Duration) (F, error)
	ScheduleAt(context.Context, Task, time.Time) (F, error)
	ScheduleAtFixedRate(ctx context.Context, task Task, initial, period time.Duration) (F, error)
	ScheduleWithFixedDelay(ctx context.Context, task Task, initial, delay time.Duration) (F, error)
}

func (a adapter[F]) scheduler() scheduling[F] { return a.Generated.(scheduling[F]) }

func (a adapter[F]) Schedule(ctx context.Context, task Task, delay time.Duration) (Future, error) {
	return widen(a.scheduler().Schedule(ctx, task, delay))
}

func (a adapter[F]) ScheduleAt(ctx context.Context, task Task, at time.Time) (Future, error) {
	return widen(a.scheduler().ScheduleAt(ctx, task, at))
}

func (a adapter[F]) ScheduleAtFixedRate(ctx context.Context, task Task, initial, period time.Duration) (Future, error) {
	return widen(a.scheduler().ScheduleAtFixedRate(ctx, task, initial, period))
}

func (a adapter[F]) ScheduleWithFixedDelay(ctx context.Context, task Task, initial, delay time.Duration) (Future, error) {
	return widen(a.scheduler().ScheduleWithFixedDelay(ctx, task, initial, delay))
}

func widen[F Future](future F, err error) (Future, error) {
	if err != nil {
		return nil, err
	}
	return future, nil
}
