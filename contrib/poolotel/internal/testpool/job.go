package testpool

import (
	"context"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/poolgen/poolgen/contrib/poolotel"
)

// Job is a task that brings its own behaviour. Either function may be nil.
type Job struct {
	Name    string
	Tracer  *poolotel.Tracer
	Prepare func() // runs in the before hook, ahead of the span
	Handle  func(context.Context) error
}

type nameKey struct{}

// Before adds a value of its own on top of the span's context, as a user's hook may.
func (j Job) Before(ctx context.Context) context.Context {
	if j.Prepare != nil {
		j.Prepare()
	}
	ctx = j.Tracer.Start(ctx, trace.WithAttributes(attribute.String("job", j.Name)))
	return context.WithValue(ctx, nameKey{}, j.Name)
}

// Run is the handler.
func (j Job) Run(ctx context.Context) error {
	if j.Handle == nil {
		return nil
	}
	return j.Handle(ctx)
}

// After ends the span.
func (j Job) After(ctx context.Context, err error) { j.Tracer.End(ctx, err) }
