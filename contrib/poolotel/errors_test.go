//go:build withpools

package poolotel_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"testing"
	"time"

	"go.opentelemetry.io/otel/attribute"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/poolgen/poolgen/contrib/poolotel"
	"github.com/poolgen/poolgen/runtime/pools"
)

// failedSpan returns the span of a run of the named pool that ends with err.
func failedSpan(t *testing.T, pool string, err error, options ...trace.SpanStartOption) sdktrace.ReadOnlySpan {
	t.Helper()
	recorder := tracetest.NewSpanRecorder()
	tracer := poolotel.NewTracer(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(recorder)), pool)
	tracer.End(tracer.Start(t.Context(), options...), err)
	ended := recorder.Ended()
	if len(ended) != 1 || len(ended[0].Events()) != 1 || ended[0].Events()[0].Name != "exception" {
		t.Fatalf("want one span with one exception, got %v", ended)
	}
	return ended[0]
}

// classified is an error that names its own type.
type classified struct {
	error
	class string
}

func (c classified) ErrorType() string { return c.class }
func (c classified) Unwrap() error     { return c.error }

func TestErrorTypeIsThatOfTheCause(t *testing.T) {
	const deadline = "context.deadlineExceededError"
	cause := context.DeadlineExceeded
	wrap := func(err error) error { return fmt.Errorf("upload: %w", err) }
	for name, test := range map[string]struct {
		err  error
		want string
	}{
		"bare":                   {cause, deadline},
		"wrapped":                {wrap(cause), deadline},
		"permanent":              {pools.Permanent(cause), deadline},
		"retried later":          {pools.RetryAfter(cause, time.Minute), deadline},
		"throttled":              {pools.Throttled(cause, time.Minute), deadline},
		"in many layers":         {wrap(pools.Permanent(errors.Join(pools.RetryAfter(wrap(cause), 0)))), deadline},
		"joined with another":    {errors.Join(pools.Permanent(cause), io.EOF), "*errors.joinError"},
		"in the user's own type": {&fs.PathError{Err: pools.Permanent(cause)}, "*fs.PathError"},
		"in a panic":             {&pools.PanicError{Value: pools.Permanent(cause)}, "*pools.PanicError"},
		"classified inside":      {pools.Permanent(classified{cause, "quota"}), "quota"},
		"classified outside":     {classified{pools.Permanent(cause), "quota"}, "quota"},
		"a nil pointer":          {(*fs.PathError)(nil), "*fs.PathError"},
		"a nil classifier":       {(*classified)(nil), "*poolotel_test.classified"},
		"a wrapped nil pointer":  {wrap((*fs.PathError)(nil)), "*fmt.wrapError"},
	} {
		t.Run(name, func(t *testing.T) {
			span := failedSpan(t, "P", test.err)
			ofSpan := valueOf(span.Attributes(), "error.type")
			ofEvent := valueOf(span.Events()[0].Attributes, "exception.type")
			if ofSpan != test.want || ofEvent != test.want {
				t.Errorf("error.type is %s and exception.type is %s, want %s", ofSpan, ofEvent, test.want)
			}
		})
	}
}

func TestSpanHasOnlyUTF8(t *testing.T) {
	const raw, repaired = "caf\xe9", "caf\uFFFD"
	err := classified{&pools.PanicError{Value: raw, Stack: []byte(raw)}, raw}
	span := failedSpan(t, raw, err, trace.WithAttributes(
		attribute.String("path", raw),
		attribute.StringSlice("paths", []string{"é", raw}),
		attribute.String("twice", raw),
		attribute.String("twice", "last"),
	))
	all := slices.Concat(span.Attributes(), span.Events()[0].Attributes, []attribute.KeyValue{
		attribute.String("name", span.Name()),
		attribute.String("status", span.Status().Description),
	})
	for key, want := range map[attribute.Key]string{
		"name":                 "run " + repaired,
		"status":               "panic: " + repaired,
		"poolgen.pool.name":    repaired,
		"error.type":           repaired,
		"exception.type":       repaired,
		"exception.message":    "panic: " + repaired,
		"exception.stacktrace": repaired,
		"path":                 repaired,
		"paths":                "[é " + repaired + "]",
		"twice":                "last",
	} {
		got := valueOf(all, key)
		if got != want {
			t.Errorf("%s is %q, want %q", key, got, want)
		}
	}
}
