package testpool

import "context"

// Job is the task of every pool here.
type Job struct {
	ID  int
	Key string `json:",omitempty"`
}

// AfterKey is that of a context value of type func(context.Context), which After calls.
type AfterKey struct{}

// After is the hook of the pool Hooked.
func After(ctx context.Context, _ Job, _ error) {
	if hook, ok := ctx.Value(AfterKey{}).(func(context.Context)); ok {
		hook(ctx)
	}
}
