package poolimpl_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/poolgen/poolgen/runtime/poolimpl"
)

type requestKey struct{}

var errHungUp = errors.New("the client hung up")

// newRequest returns a submitter's context, which has a value and can end.
func newRequest(t *testing.T) (context.Context, context.CancelCauseFunc) {
	return context.WithCancelCause(context.WithValue(t.Context(), requestKey{}, "request"))
}

func newRoot() *poolimpl.Root {
	root := new(poolimpl.Root)
	root.Init()
	return root
}

func govern(ctx context.Context, root *poolimpl.Root) *poolimpl.Context {
	c := new(poolimpl.Context)
	c.Inherit(ctx, root)
	return c
}

func detach(ctx context.Context, root *poolimpl.Root) *poolimpl.Context {
	c := new(poolimpl.Context)
	c.InheritValues(ctx, root)
	return c
}

// contextKind is one way in which a pool makes a context for a handler or hook.
type contextKind struct {
	name        string
	inheritsEnd bool
	derive      func(*testing.T, context.Context, *poolimpl.Root) context.Context
}

var contextKinds = []contextKind{
	{"Bind", false, func(_ *testing.T, ctx context.Context, root *poolimpl.Root) context.Context {
		return root.Bind(ctx)
	}},
	{"Detach", false, func(_ *testing.T, ctx context.Context, root *poolimpl.Root) context.Context {
		return detach(ctx, root)
	}},
	{"Govern", true, func(_ *testing.T, ctx context.Context, root *poolimpl.Root) context.Context {
		return govern(ctx, root)
	}},
	{"WithTimeout", false, func(t *testing.T, ctx context.Context, root *poolimpl.Root) context.Context {
		limited, cancel := poolimpl.WithTimeout(root.Bind(ctx), time.Hour)
		t.Cleanup(cancel)
		return limited
	}},
	{"Afterwards", false, func(_ *testing.T, ctx context.Context, root *poolimpl.Root) context.Context {
		run := govern(ctx, root)
		defer run.End()
		return poolimpl.HookContext(run)
	}},
}

func forEachKind(t *testing.T, test func(*testing.T, contextKind)) {
	for _, kind := range contextKinds {
		t.Run(kind.name, func(t *testing.T) { test(t, kind) })
	}
}

// heardAndUnheard runs test twice, since a Context works differently once somebody
// has asked for Done. The function that test gets does so in one run only.
func heardAndUnheard(t *testing.T, test func(t *testing.T, maybeListen func(context.Context))) {
	t.Run("heard", func(t *testing.T) { test(t, func(ctx context.Context) { ctx.Done() }) })
	t.Run("unheard", func(t *testing.T) { test(t, func(context.Context) {}) })
}

func isDone(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return true
	default:
		return false
	}
}

func wantLive(t *testing.T, ctx context.Context) {
	t.Helper()
	if cause, err, done := context.Cause(ctx), ctx.Err(), isDone(ctx); cause != nil || err != nil || done {
		t.Errorf("Cause = %v, Err = %v, done = %t; want a live context", cause, err, done)
	}
}

// wantEnded asks for the cause first, before Err or Done can prepare the answer.
func wantEnded(t *testing.T, ctx context.Context, wantErr, wantCause error) {
	t.Helper()
	cause, err, done := context.Cause(ctx), ctx.Err(), isDone(ctx)
	if !errors.Is(cause, wantCause) || !errors.Is(err, wantErr) || !done {
		t.Errorf("Cause = %v, Err = %v, done = %t; want %v, %v, true", cause, err, done, wantCause, wantErr)
	}
}

func wantRequestValue(t *testing.T, ctx context.Context) {
	t.Helper()
	if got := ctx.Value(requestKey{}); got != "request" {
		t.Errorf("the submitter's value is %v", got)
	}
	if got := ctx.Value("absent"); got != nil {
		t.Errorf("an absent value is %v", got)
	}
}
