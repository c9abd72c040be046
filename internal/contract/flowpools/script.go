//go:build withpools

package flowpools

import (
	"context"
	"strings"
	"time"
)

// Job is the task of every pool.
type Job struct {
	Name, Key string
	Rank      int
	Size      int64

	Takes time.Duration               // how long a run lasts, unless its ctx ends
	Fails int                         // how many of its runs fail
	Do    func(context.Context) error // the rest of a run, if not nil

	Weighed *int // counts the calls of Weight, if not nil
}

// Weight is the job's weight.
func (j Job) Weight() int64 {
	if j.Weighed != nil {
		*j.Weighed++
	}
	return j.Size
}

// Topic is the part of the job's name before any dot. In some pools, jobs with the same topic merge.
func (j Job) Topic() string {
	topic, _, _ := strings.Cut(j.Name, ".")
	return topic
}

// Call is one call of a hook.
type Call struct {
	Hook    string
	Job     Job
	Attempt int
	Err     error
	Delay   time.Duration
}

// Script is the receiver of the pools' handlers and hooks, which it passes on to a test.
type Script struct {
	Run      func(context.Context, Job) (string, error)
	RunBatch func(context.Context, []Job) ([]string, error)
	Load     func(ids []int64) ([]string, error)
	Hook     func(context.Context, Call)
	Reject   func(Job) error
	Start    func() (*Conn, error)
}

// Conn is a worker's state.
type Conn struct{ Uses int }

func (s *Script) run(ctx context.Context, j Job) (string, error) { return s.Run(ctx, j) }

func (s *Script) runBatch(ctx context.Context, jobs []Job) ([]string, error) {
	return s.RunBatch(ctx, jobs)
}

func (s *Script) runOn(ctx context.Context, conn *Conn, j Job) (string, error) {
	conn.Uses++
	return s.Run(ctx, j)
}

func (s *Script) load(ids []int64) ([]string, error) { return s.Load(ids) }

func (s *Script) start() (*Conn, error) { return s.Start() }
func (s *Script) stop(*Conn)            { s.Hook(context.Background(), Call{Hook: "stop"}) }
func (s *Script) reject(j Job) error    { return s.Reject(j) }
func (s *Script) terminated()           { s.Hook(context.Background(), Call{Hook: "terminated"}) }

func (s *Script) before(ctx context.Context, j Job) { s.Hook(ctx, Call{Hook: "before", Job: j}) }

func (s *Script) after(ctx context.Context, j Job, _ string, err error) {
	s.Hook(ctx, Call{Hook: "after", Job: j, Err: err})
}

func (s *Script) failed(ctx context.Context, j Job, err error) {
	s.Hook(ctx, Call{Hook: "error", Job: j, Err: err})
}

func (s *Script) retry(ctx context.Context, j Job, err error, delay time.Duration) {
	s.Hook(ctx, Call{Hook: "retry", Job: j, Err: err, Delay: delay})
}

func (s *Script) drop(j Job, err error) {
	s.Hook(context.Background(), Call{Hook: "drop", Job: j, Err: err})
}
