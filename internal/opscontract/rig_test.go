//go:build withpools

package opscontract

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/opscontract/testpool"
	"github.com/poolgen/poolgen/runtime/pools"
)

type Job = testpool.Job

const (
	sec = time.Second
	day = 24 * time.Hour
)

var (
	background = context.Background()
	errFlaky   = errors.New("flaky")
)

type future interface {
	Get(context.Context) (string, error)
	Done() <-chan struct{}
	Cancel() bool
}

type pool interface {
	Execute(context.Context, Job) error
	Call(context.Context, Job) (string, error)
	Running() []pools.Run[Job]
	Waiting(int) []Job
	WaitIdle(context.Context) error
	Shutdown(context.Context) error
	ShutdownNow() []Job
	AwaitTermination(context.Context) error
	Stats() pools.Stats
}

type submitter[F future] interface {
	pool
	Submit(context.Context, Job) (F, error)
}

type scheduler[F future] interface {
	Schedule(context.Context, Job, time.Duration) (F, error)
	ScheduleAt(context.Context, Job, time.Time) (F, error)
	ScheduleAtFixedRate(context.Context, Job, time.Duration, time.Duration) (F, error)
	ScheduleOn(context.Context, Job, pools.Calendar) (F, error)
}

// rig is a pool in a synctest bubble, with a record of its log and of what its error hook got.
type rig struct {
	*testing.T
	pool
	script testpool.Script
	began  time.Time

	submit     func(context.Context, Job) (future, error)
	schedule   func(Job, time.Duration) (future, error)
	scheduleIn func(context.Context, Job, time.Duration) (future, error)
	scheduleAt func(Job, time.Time) (future, error)
	repeat     func(Job, time.Duration) (future, error)
	scheduleOn func(Job, pools.Calendar) (future, error)

	mu     sync.Mutex
	lines  []string
	starts []string
}

var kinds = map[string]func(*rig, []pools.Option){
	"Plain": kind(testpool.NewPlainPool), "Keyed": kind(testpool.NewKeyedPool), "Ranked": kind(testpool.NewRankedPool),
	"Direct": kind(testpool.NewDirectPool), "Helping": kind(testpool.NewHelpingPool), "Tree": kind(testpool.NewTreePool),
	"Timed": kind(testpool.NewTimedPool), "CatchUp": kind(testpool.NewCatchUpPool),
	"Flow": kind(testpool.NewFlowPool), "Batch": kind(testpool.NewBatchPool),
	"FlowTimed": kind(testpool.NewFlowTimedPool), "FlowCatchUp": kind(testpool.NewFlowCatchUpPool),
}

const (
	queueing  = "Plain Keyed Ranked Helping Tree Timed Flow FlowTimed"
	unbatched = queueing + " Direct"
	skipping  = "Timed FlowTimed"
	catching  = "CatchUp FlowCatchUp"
	scheduled = skipping + " " + catching
)

func kind[P submitter[F], F future](build func(*testpool.Script, ...pools.Option) (P, error)) func(*rig, []pools.Option) {
	return func(r *rig, opts []pools.Option) {
		p, err := build(&r.script, opts...)
		r.must(err)
		r.pool = p
		r.submit = func(ctx context.Context, j Job) (future, error) { return p.Submit(ctx, j) }
		if s, ok := r.pool.(scheduler[F]); ok {
			r.schedule = func(j Job, delay time.Duration) (future, error) { return s.Schedule(background, j, delay) }
			r.scheduleIn = func(ctx context.Context, j Job, delay time.Duration) (future, error) {
				return s.Schedule(ctx, j, delay)
			}
			r.scheduleAt = func(j Job, at time.Time) (future, error) { return s.ScheduleAt(background, j, at) }
			r.repeat = func(j Job, period time.Duration) (future, error) {
				return s.ScheduleAtFixedRate(background, j, 0, period)
			}
			r.scheduleOn = func(j Job, c pools.Calendar) (future, error) { return s.ScheduleOn(background, j, c) }
		}
	}
}

// on runs test in fake time for each of the named pools. The pool is stopped afterwards, and must then list nothing.
func on(t *testing.T, names string, test func(*rig), opts ...pools.Option) {
	for name := range strings.FieldsSeq(names) {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				wallStep.Store(0)
				r := &rig{T: t, began: time.Now()}
				r.script.Failed = func(err error) { r.record(&r.lines, "hook: "+err.Error()) }
				kinds[name](r, slices.Concat(opts, []pools.Option{pools.WithLogger(slog.New(slog.NewTextHandler(r, nil)))}))
				defer func() {
					r.ShutdownNow()
					r.must(r.AwaitTermination(background))
					r.wantLists("", "")
				}()
				test(r)
			})
		})
	}
}

func (r *rig) record(list *[]string, entry string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	*list = append(*list, entry)
}

// Write takes a line of the log.
func (r *rig) Write(line []byte) (int, error) {
	r.record(&r.lines, string(line))
	return len(line), nil
}

// wantReports checks how many lines of the log, or calls of the error hook, have text.
func (r *rig) wantReports(n int, text string) {
	r.Helper()
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	if got := slices.DeleteFunc(slices.Clone(r.lines), func(line string) bool { return !strings.Contains(line, text) }); len(got) != n {
		r.Errorf("want %d reports with %q, got: %q", n, text, r.lines)
	}
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) admitted(f future, err error) future {
	r.Helper()
	r.must(err)
	return f
}

func equal[V comparable](r *rig, what string, got, want V) {
	r.Helper()
	if got != want {
		r.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// until lets time pass, and all happen that is then due.
func (r *rig) until(at time.Duration) {
	time.Sleep(at - time.Since(r.began))
	synctest.Wait()
}

// job returns one whose key is its first letter, and whose runs are recorded and last so long.
func (r *rig) job(name string, lasts time.Duration) Job {
	return Job{Name: name, Key: name[:1], Do: func(ctx context.Context) error {
		r.record(&r.starts, fmt.Sprintf("%s@%v", name, time.Since(r.began)))
		select {
		case <-time.After(lasts):
		case <-ctx.Done():
		}
		return nil
	}}
}

func failing(name string) Job {
	return Job{Name: name, Key: name[:1], Do: func(context.Context) error { return errFlaky }}
}

// execute submits the named jobs, and lets each start if it can.
func (r *rig) execute(names string, lasts time.Duration) {
	r.Helper()
	for name := range strings.FieldsSeq(names) {
		r.must(r.Execute(background, r.job(name, lasts)))
		synctest.Wait()
	}
}

func (r *rig) wantStarts(want string) {
	r.Helper()
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	equal(r, "starts", strings.Join(r.starts, " "), want)
}

func namesOf(jobs []Job) string {
	var names []string
	for _, j := range jobs {
		names = append(names, j.Name)
	}
	return strings.Join(names, " ")
}

// wantLists checks Running, as name#attempt@start, and all of Waiting.
func (r *rig) wantLists(running, waiting string) {
	r.Helper()
	synctest.Wait()
	var runs []string
	for _, run := range r.Running() {
		runs = append(runs, fmt.Sprintf("%s#%d@%v", run.Task.Name, run.Attempt, run.Started.Sub(r.began)))
	}
	equal(r, "Running", strings.Join(runs, " "), running)
	equal(r, "Waiting", namesOf(r.Waiting(pools.Unbounded)), waiting)
}
