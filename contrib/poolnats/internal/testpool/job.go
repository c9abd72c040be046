package testpool

import "context"

// Job is the task of every pool here.
type Job struct {
	ID  int
	Key string `json:",omitempty"`
}

// Parity is the value by which the pool Merging merges jobs.
func (j Job) Parity() int { return j.ID % 2 }

// Cost is the weight of a job in the pool Budgeted.
func (Job) Cost() int { return 10 }

// AfterKey is that of a context value of type func(context.Context), which After calls.
type AfterKey struct{}

// After is the hook of the pool Hooked.
func After(ctx context.Context, _ Job, _ error) {
	if hook, ok := ctx.Value(AfterKey{}).(func(context.Context)); ok {
		hook(ctx)
	}
}
