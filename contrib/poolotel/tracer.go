package poolotel

import (
	"context"
	"errors"
	"fmt"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/semconv/v1.45.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/poolgen/poolgen/runtime/poolimpl/integration"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Tracer gives each run of a pool's tasks a span. It is safe for concurrent use.
//
// A span is named "run" and the pool's name, as in "run Resize". It has these attributes:
//
//	poolgen.pool.name     the name given to NewTracer
//	poolgen.task.attempt  pools.Attempt, from 1
//	poolgen.task.outcome  success, error, or panic if the error is or wraps a *pools.PanicError
//	error.type            only for a failure: the result of an ErrorType method, or else the Go type
//
// The error.type is what semconv.ErrorType gives. It looks inside %w, [pools.Permanent], [pools.RetryAfter]
// and [pools.Throttled]. A run that fails also has the status Error and an exception event, which for a
// panic has the stack.
//
// In the pool's name, an error and the string attributes given to Start, the Tracer replaces bytes that
// are not UTF-8 with U+FFFD. Otherwise OTLP could not export the batch that held them.
type Tracer struct {
	tracer         trace.Tracer
	pool, spanName string

	// spanKey is the key of the span that Start has started. The context's current span will not do:
	// it may be the submitter's, or one that the before hook started later. As a RunKey it is not
	// inherited by a task that a handler submits, so End never ends that handler's span.
	spanKey *integration.RunKey
}

// NewTracer returns a Tracer for the pool of the given name. It takes no pool, since
// the receiver of the hooks exists first.
func NewTracer(provider trace.TracerProvider, pool string) *Tracer {
	pool = validText(pool)
	return &Tracer{tracer: provider.Tracer(scope), pool: pool, spanName: "run " + pool, spanKey: new(integration.RunKey)}
}

// Start starts the span of a run, as a child of the submitter's. Call it in hooks.before, and return
// its result from the hook. The options can add attributes and links, or set the kind.
//
// Call it after anything in the hook that may panic. If the hook panics after Start, the span is never
// ended. If it panics before, the run has no span, and End leaves the submitter's span alone.
func (t *Tracer) Start(ctx context.Context, options ...trace.SpanStartOption) context.Context {
	own := trace.WithAttributes(poolNameKey.String(t.pool), attemptKey.Int(pools.Attempt(ctx)))
	ctx, span := t.tracer.Start(ctx, t.spanName, append([]trace.SpanStartOption{own}, options...)...)
	repairAttributes(span, options)
	return context.WithValue(ctx, t.spanKey, span)
}

// End ends the span of a run with its outcome. Call it in hooks.after, with that hook's ctx
// and error. It does nothing for a run that Start gave no span.
func (t *Tracer) End(ctx context.Context, err error) {
	span, ok := ctx.Value(t.spanKey).(trace.Span)
	if !ok {
		return
	}
	panicErr := panicIn(err)
	switch {
	case err == nil:
		span.SetAttributes(outcomeKey.String("success"))
	case panicErr != nil:
		stack := validText(string(panicErr.Stack))
		recordFailure(span, "panic", err, semconv.ExceptionStacktrace(stack))
	default:
		recordFailure(span, "error", err)
	}
	span.End()
}

// panicIn returns the panic that err is or wraps, or nil.
func panicIn(err error) *pools.PanicError {
	// A nil pointer that a task returned as its error may panic in Unwrap.
	defer func() { _ = recover() }()
	panicErr, _ := errors.AsType[*pools.PanicError](err)
	return panicErr
}

// recordFailure gives span an error status and an exception event, to which details are added.
func recordFailure(span trace.Span, outcome string, err error, details ...attribute.KeyValue) {
	// Unlike a call of Error, fmt survives a nil pointer.
	message := validText(fmt.Sprint(err))
	typeName := validText(errorType(err))
	span.SetAttributes(outcomeKey.String(outcome), semconv.ErrorTypeKey.String(typeName))
	span.SetStatus(codes.Error, message)
	// RecordError would take the raw text, and the type of the outermost wrapper.
	details = append(details, semconv.ExceptionType(typeName), semconv.ExceptionMessage(message))
	span.AddEvent(semconv.ExceptionEventName, trace.WithAttributes(details...))
}
