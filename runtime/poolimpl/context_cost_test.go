package poolimpl_test

import (
	"context"
	"runtime"
	"testing"
	"weak"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestChildContextStartsNoGoroutine(t *testing.T) {
	forEachKind(t, func(t *testing.T, kind contextKind) {
		root := newRoot()
		request, _ := newRequest(t)

		// Many children, so that a stray goroutine of the test binary cannot matter.
		children, before := make([]context.Context, 100), runtime.NumGoroutine()
		for i := range children {
			child, cancel := context.WithCancel(kind.derive(t, request, root))
			defer cancel()
			children[i] = child
		}
		if started := runtime.NumGoroutine() - before; started > len(children)/2 {
			t.Fatalf("%d children started %d goroutines", len(children), started)
		}
		root.Stop()
		for _, child := range children {
			wantEnded(t, child, context.Canceled, pools.ErrShutdown)
		}
	})
}

type depthKey struct{}

// depthContext answers depthKey with the depth of the stack that asks, which grows
// with every wrapper on the way.
type depthContext struct{ context.Context }

func (c depthContext) Value(key any) any {
	if key == (depthKey{}) {
		return runtime.Callers(0, make([]uintptr, 1024))
	}
	return c.Context.Value(key)
}

func TestResubmissionBuildsNoChain(t *testing.T) {
	forEachKind(t, func(t *testing.T, kind contextKind) {
		root := newRoot()
		for name, resubmit := range map[string]func(context.Context) context.Context{
			"Bind":   root.Bind,
			"Detach": func(ctx context.Context) context.Context { return detach(ctx, root) },
		} {
			ctx := resubmit(depthContext{t.Context()})
			first := ctx.Value(depthKey{})
			for range 50 {
				ctx = resubmit(kind.derive(t, ctx, root))
			}
			if last := ctx.Value(depthKey{}); last == nil || last != first {
				t.Errorf("through %s, a lookup went %v frames deep at first and %v in the end", name, first, last)
			}
		}
	})
}

func TestHookThatResubmitsBuildsNoChain(t *testing.T) {
	root := newRoot()
	ctx := poolimpl.HookContext(govern(depthContext{t.Context()}, root))
	first := ctx.Value(depthKey{})
	for range 50 {
		ctx = poolimpl.HookContext(govern(ctx, root))
	}
	if last := ctx.Value(depthKey{}); last == nil || last != first {
		t.Errorf("a lookup went %v frames deep at first and %v in the end", first, last)
	}
}

func TestContextAllocations(t *testing.T) {
	root := newRoot()
	request, _ := newRequest(t)
	var kept context.Context
	inFuture := new(poolimpl.Context)

	for _, test := range []struct {
		name string
		run  func()
		want float64
	}{
		{"binding Background", func() { kept = root.Bind(context.Background()) }, 0},
		{"binding Background again", func() { kept = root.Bind(root.Bind(context.Background())) }, 0},
		{"binding a request", func() { kept = root.Bind(request) }, 1},
		{"a governed run that only polls", func() {
			*inFuture = poolimpl.Context{}
			inFuture.Inherit(request, root)
			if inFuture.Err() == nil {
				inFuture.End()
			}
		}, 0},
	} {
		if got := testing.AllocsPerRun(100, test.run); got != test.want {
			t.Errorf("%s allocates %v times, want %v", test.name, got, test.want)
		}
	}
	runtime.KeepAlive(kept)
}

func TestEndedContextCanBeCollected(t *testing.T) {
	for name, derive := range map[string]func(context.Context, *poolimpl.Root) *poolimpl.Context{
		"Govern": govern,
		"Detach": detach,
	} {
		root := newRoot()
		value := func() weak.Pointer[[64]byte] {
			value := new([64]byte)
			ctx := derive(context.WithValue(t.Context(), requestKey{}, value), root)
			ctx.Done()
			ctx.End()
			return weak.Make(value)
		}()
		runtime.GC()
		if value.Value() != nil {
			t.Errorf("after %s, Done and End, the submitter's values are still held", name)
		}
		runtime.KeepAlive(root)
	}
}
