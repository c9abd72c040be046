//go:build withpools

package poolotel_test

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"go.opentelemetry.io/otel/attribute"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/poolgen/poolgen/contrib/poolotel"
	"github.com/poolgen/poolgen/contrib/poolotel/internal/testpool"
	"github.com/poolgen/poolgen/runtime/pools"
)

type jobPool interface {
	Execute(context.Context, testpool.Job) error
	Call(context.Context, testpool.Job) error
	WaitIdle(context.Context) error
	ShutdownNow() []testpool.Job
}

var constructors = map[string]func() (jobPool, error){
	"Plain":  func() (jobPool, error) { return testpool.NewPlainPool(quiet) },
	"Inline": func() (jobPool, error) { return testpool.NewInlinePool(quiet) },
	"Flow":   func() (jobPool, error) { return testpool.NewFlowPool(quiet) },
}

// rig is a pool, and a submitter whose span stays open.
type rig struct {
	*testing.T
	pool     jobPool
	tracer   *poolotel.Tracer
	recorder *tracetest.SpanRecorder
	request  context.Context
}

func withPool(t *testing.T, name string, test func(rig)) {
	synctest.Test(t, func(t *testing.T) {
		pool, err := constructors[name]()
		check(t, err)
		defer pool.ShutdownNow()
		recorder := tracetest.NewSpanRecorder()
		provider := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(recorder))
		request, _ := provider.Tracer("test").Start(t.Context(), "request", trace.WithAttributes(attribute.String("job", "request")))
		test(rig{t, pool, poolotel.NewTracer(provider, "P"), recorder, request})
	})
}

func withEachPool(t *testing.T, test func(rig)) {
	for name := range constructors {
		t.Run(name, func(t *testing.T) { withPool(t, name, test) })
	}
}

func (r rig) job(name string, handle func(context.Context) error) testpool.Job {
	return testpool.Job{Name: name, Tracer: r.tracer, Handle: handle}
}

func (r rig) run(job testpool.Job) {
	check(r.T, r.pool.Execute(r.request, job))
	check(r.T, r.pool.WaitIdle(r.Context()))
}

func valueOf(attributes []attribute.KeyValue, key attribute.Key) string {
	set := attribute.NewSet(attributes...)
	if value, ok := set.Value(key); ok {
		return fmt.Sprint(value.AsInterface())
	}
	return ""
}

// expect checks the spans that have ended, in that order.
func (r rig) expect(want ...string) {
	r.Helper()
	jobs := make(map[trace.SpanID]string)
	for _, span := range r.recorder.Started() {
		jobs[span.SpanContext().SpanID()] = valueOf(span.Attributes(), "job")
	}
	var got []string
	for _, span := range r.recorder.Ended() {
		of := func(key attribute.Key) string { return valueOf(span.Attributes(), key) }
		got = append(got, strings.TrimSpace(fmt.Sprintf("%s/%s #%s %s %s %s %s", jobs[span.Parent().SpanID()], of("job"),
			of("poolgen.task.attempt"), of("poolgen.task.outcome"), span.Status().Code, of("error.type"), span.Status().Description)))
	}
	if !slices.Equal(got, want) {
		r.Fatalf("ended spans:\ngot  %q\nwant %q", got, want)
	}
}

func TestHandlerRunsInAChildOfTheSubmittersSpan(t *testing.T) {
	withEachPool(t, func(r rig) {
		var current trace.SpanContext
		r.run(r.job("a", func(ctx context.Context) error {
			current = trace.SpanContextFromContext(ctx)
			return nil
		}))
		r.expect("request/a #1 success Unset")
		span := r.recorder.Ended()[0]
		if !current.Equal(span.SpanContext()) {
			r.Error("the handler's current span is not that of its run")
		}
		if pool := valueOf(span.Attributes(), "poolgen.pool.name"); span.Name() != "run P" || pool != "P" {
			r.Errorf("the span is %q, of the pool %q", span.Name(), pool)
		}
	})
}

func TestEachAttemptHasASpan(t *testing.T) {
	withPool(t, "Flow", func(r rig) {
		r.run(r.job("a", func(ctx context.Context) error {
			if pools.Attempt(ctx) < 3 {
				return io.EOF
			}
			return r.pool.Call(ctx, r.job("b", nil))
		}))
		r.expect("request/a #1 error Error *errors.errorString EOF", "request/a #2 error Error *errors.errorString EOF",
			"a/b #1 success Unset", "request/a #3 success Unset")
	})
}

func explode(context.Context) error { panic("boom") }

func TestPanicIsRecordedWithItsStack(t *testing.T) {
	withEachPool(t, func(r rig) {
		r.run(r.job("a", func(ctx context.Context) error {
			return r.pool.Execute(ctx, r.job("b", explode))
		}))
		ended := r.recorder.Ended()
		i := slices.IndexFunc(ended, func(span sdktrace.ReadOnlySpan) bool { return valueOf(span.Attributes(), "job") == "b" })
		want := []string{"request/a #1 success Unset"}
		r.expect(slices.Insert(want, max(i, 0), "a/b #1 panic Error *pools.PanicError panic: boom")...)
		if events := ended[i].Events(); len(events) != 1 || !strings.Contains(valueOf(events[0].Attributes, "exception.stacktrace"), ".explode(") {
			r.Errorf("the events are %v", events)
		}
	})
}

func TestGoexitEndsTheSpan(t *testing.T) {
	withPool(t, "Plain", func(r rig) {
		r.run(r.job("a", func(context.Context) error { runtime.Goexit(); return nil }))
		r.expect("request/a #1 error Error *errors.errorString " + pools.ErrGoexit.Error())
	})
}

func TestANilPointerAsAnErrorEndsTheSpan(t *testing.T) {
	withPool(t, "Plain", func(r rig) {
		r.run(r.job("a", func(context.Context) error { return (*fs.PathError)(nil) }))
		r.expect("request/a #1 error Error *fs.PathError <nil>")
	})
}

func panicAtDepth(depth int) {
	if depth == 0 {
		panic("in before")
	}
	panicAtDepth(depth - 1)
}

func TestFailureInBeforeLeavesTheSubmittersSpan(t *testing.T) {
	withEachPool(t, func(r rig) {
		r.run(testpool.Job{Tracer: r.tracer, Prepare: func() { panicAtDepth(0) }})
		r.expect()
	})
}

// Here the context that reaches End has a span of the same Tracer.
func TestFailureInBeforeLeavesTheSubmittingRunsSpan(t *testing.T) {
	for name, prepare := range map[string]func(){
		"panic":      func() { panicAtDepth(0) },
		"deep panic": func() { panicAtDepth(500) },
		"Goexit":     runtime.Goexit,
	} {
		for pool := range constructors {
			if pool == "Inline" && name == "Goexit" {
				continue // that ends the submitter too
			}
			t.Run(pool+"/"+name, func(t *testing.T) {
				withPool(t, pool, func(r rig) {
					r.run(r.job("a", func(ctx context.Context) error {
						inner := testpool.Job{Tracer: r.tracer, Prepare: prepare}
						if r.pool.Call(ctx, inner) == nil {
							r.Error("the inner task succeeded")
						}
						err := r.pool.Execute(ctx, inner)
						synctest.Wait()
						return err
					}))
					r.expect("request/a #1 success Unset")
				})
			})
		}
	}
}

func TestEndLeavesAnotherTracersSpan(t *testing.T) {
	withPool(t, "Plain", func(r rig) {
		r.run(r.job("a", func(ctx context.Context) error {
			poolotel.NewTracer(sdktrace.NewTracerProvider(), "Other").End(ctx, io.EOF)
			return nil
		}))
		r.expect("request/a #1 success Unset")
	})
}
