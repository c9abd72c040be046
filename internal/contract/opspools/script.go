//go:build withpools

package opspools

import (
	"context"
	"log/slog"

	"github.com/poolgen/poolgen/runtime/pools"
)

// Job is the task of every pool but one.
type Job struct {
	Name, Key string
	Rank      int
	Do        func(context.Context) error // if not nil
	Fork      *Job                        // in a fork/join pool, runs first
}

// LogValue is the job's name.
func (j Job) LogValue() slog.Value { return slog.StringValue(j.Name) }

// Script is the receiver of the pools' handlers and hooks. A test sets the functions that it needs.
type Script struct {
	Before func(context.Context, Job) context.Context
	After  func(context.Context, Job)
	Failed func(error)
	Start  func()
}

func (s *Script) run(ctx context.Context, j Job) (string, error) {
	if j.Do == nil {
		return j.Name, nil
	}
	return j.Name, j.Do(ctx)
}

func (s *Script) runBatch(ctx context.Context, jobs []Job) ([]string, error) {
	names, errs := make([]string, len(jobs)), make(pools.BatchErrors, len(jobs))
	for i, j := range jobs {
		names[i], errs[i] = s.run(ctx, j)
	}
	return names, errs
}

func (s *Script) split(scope *TreeScope, j Job) (string, error) {
	if j.Fork != nil {
		if _, err := scope.Fork(*j.Fork).Join(); err != nil {
			return "", err
		}
	}
	return s.run(scope.Context(), j)
}

func (s *Script) before(ctx context.Context, j Job) context.Context {
	if s.Before == nil {
		return ctx
	}
	return s.Before(ctx, j)
}

func (s *Script) after(ctx context.Context, j Job, _ string, _ error) {
	if s.After != nil {
		s.After(ctx, j)
	}
}

func (s *Script) failed(_ Job, err error) { s.Failed(err) }

func (s *Script) start() {
	if s.Start != nil {
		s.Start()
	}
}
