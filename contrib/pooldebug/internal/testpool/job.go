package testpool

import (
	"context"
	"errors"
	"log/slog"
	"time"
)

// Job is a task that says how its run goes.
type Job struct {
	Key   string
	Takes time.Duration
	Fails bool
	Value func() slog.Value // what LogValue returns, if not Key
}

// LogValue lets the page show the job.
func (j Job) LogValue() slog.Value {
	if j.Value != nil {
		return j.Value()
	}
	return slog.StringValue(j.Key)
}

// Run is the handler.
func (j Job) Run(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(j.Takes):
	}
	if j.Fails {
		return errors.New("the job failed")
	}
	return nil
}

// RunBatch runs a batch as its first job says.
func RunBatch(ctx context.Context, jobs []Job) error { return jobs[0].Run(ctx) }
