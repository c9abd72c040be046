package hidden

import (
	"context"
	"log/slog"
	"time"
)

// Request is what a list of options asks for. A nil field is left as it is.
type Request struct {
	Workers       *Workers
	QueueCapacity *int
	KeepAlive     *time.Duration
	Name          *string
	Logger        *slog.Logger
	HasLogger     bool // WithLogger was given, even if with nil
	FlowRequest
}

// Workers is a pair of bounds on the number of workers.
type Workers struct{ Core, Max int }

// Group is the underlying type of pools.Group.
type Group[T any] struct{ group Grouper[T] }

// Grouper does the work of a pools.Group.
type Grouper[T any] interface {
	Go(T)
	TryGo(T) bool
	Wait() error
	Context() context.Context
	SetLimit(int)
	KeepGoing()
}

// Wrap hides group.
func Wrap[T any](group Grouper[T]) *Group[T] { return &Group[T]{group} }

// Unwrap returns what Wrap hid.
func Unwrap[T any](g *Group[T]) Grouper[T] { return g.group }
