//go:build withpools

package contract

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/contract/opspools"
	"github.com/poolgen/poolgen/runtime/pools"
)

type opsPool interface {
	Execute(context.Context, opsJob) error
	Call(context.Context, opsJob) (string, error)
	Running() []pools.Run[opsJob]
	Waiting(int) []opsJob
	WaitIdle(context.Context) error
	Shutdown(context.Context) error
	ShutdownNow() []opsJob
	AwaitTermination(context.Context) error
	Stats() pools.Stats
}

type opsSubmitter[F jobFuture] interface {
	opsPool
	Submit(context.Context, opsJob) (F, error)
}

type opsScheduler[F jobFuture] interface {
	Schedule(context.Context, opsJob, time.Duration) (F, error)
	ScheduleAt(context.Context, opsJob, time.Time) (F, error)
	ScheduleAtFixedRate(context.Context, opsJob, time.Duration, time.Duration) (F, error)
	ScheduleOn(context.Context, opsJob, pools.Calendar) (F, error)
}

// opsRig is a pool in a synctest bubble, with a record of its log and of what its error hook got.
type opsRig struct {
	*testing.T
	opsPool
	script opspools.Script
	began  time.Time

	submit     func(context.Context, opsJob) (jobFuture, error)
	schedule   func(opsJob, time.Duration) (jobFuture, error)
	scheduleIn func(context.Context, opsJob, time.Duration) (jobFuture, error)
	scheduleAt func(opsJob, time.Time) (jobFuture, error)
	repeat     func(opsJob, time.Duration) (jobFuture, error)
	scheduleOn func(opsJob, pools.Calendar) (jobFuture, error)

	mu     sync.Mutex
	lines  []string
	starts []string
}

var opsPools = map[string]func(*opsRig, []pools.Option){
	"Plain": opsConstructor(opspools.NewPlainPool), "Keyed": opsConstructor(opspools.NewKeyedPool), "Ranked": opsConstructor(opspools.NewRankedPool),
	"Direct": opsConstructor(opspools.NewDirectPool), "Helping": opsConstructor(opspools.NewHelpingPool), "Tree": opsConstructor(opspools.NewTreePool),
	"Timed": opsConstructor(opspools.NewTimedPool), "CatchUp": opsConstructor(opspools.NewCatchUpPool),
	"Flow": opsConstructor(opspools.NewFlowPool), "Batch": opsConstructor(opspools.NewBatchPool),
	"FlowTimed": opsConstructor(opspools.NewFlowTimedPool), "FlowCatchUp": opsConstructor(opspools.NewFlowCatchUpPool),
}

const (
	queueingPools  = "Plain Keyed Ranked Helping Tree Timed Flow FlowTimed"
	unbatchedPools = queueingPools + " Direct"
	skippingPools  = "Timed FlowTimed"
	catchUpPools   = "CatchUp FlowCatchUp"
	scheduledPools = skippingPools + " " + catchUpPools
)

func opsConstructor[P opsSubmitter[F], F jobFuture](build func(*opspools.Script, ...pools.Option) (P, error)) func(*opsRig, []pools.Option) {
	return func(r *opsRig, opts []pools.Option) {
		p, err := build(&r.script, opts...)
		must(r.T, err)
		r.opsPool = p
		r.submit = func(ctx context.Context, j opsJob) (jobFuture, error) { return p.Submit(ctx, j) }
		if s, ok := r.opsPool.(opsScheduler[F]); ok {
			r.schedule = func(j opsJob, delay time.Duration) (jobFuture, error) { return s.Schedule(background, j, delay) }
			r.scheduleIn = func(ctx context.Context, j opsJob, delay time.Duration) (jobFuture, error) {
				return s.Schedule(ctx, j, delay)
			}
			r.scheduleAt = func(j opsJob, at time.Time) (jobFuture, error) { return s.ScheduleAt(background, j, at) }
			r.repeat = func(j opsJob, period time.Duration) (jobFuture, error) {
				return s.ScheduleAtFixedRate(background, j, 0, period)
			}
			r.scheduleOn = func(j opsJob, c pools.Calendar) (jobFuture, error) { return s.ScheduleOn(background, j, c) }
		}
	}
}

// eachOpsPool runs test in fake time for each of the named pools. The pool is stopped afterwards, and must then list nothing.
func eachOpsPool(t *testing.T, names string, test func(*opsRig), opts ...pools.Option) {
	for name := range strings.FieldsSeq(names) {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				t.Cleanup(resetWallClock)
				r := &opsRig{T: t, began: time.Now()}
				r.script.Failed = func(err error) { r.record(&r.lines, "hook: "+err.Error()) }
				opsPools[name](r, slices.Concat(opts, []pools.Option{pools.WithLogger(slog.New(slog.NewTextHandler(r, nil)))}))
				defer func() {
					r.ShutdownNow()
					must(r.T, r.AwaitTermination(background))
					r.wantLists("", "")
				}()
				test(r)
			})
		})
	}
}

func (r *opsRig) record(list *[]string, entry string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	*list = append(*list, entry)
}

// Write takes a line of the log.
func (r *opsRig) Write(line []byte) (int, error) {
	r.record(&r.lines, string(line))
	return len(line), nil
}

// wantReports checks how many lines of the log, or calls of the error hook, have text.
func (r *opsRig) wantReports(n int, text string) {
	r.Helper()
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	if got := slices.DeleteFunc(slices.Clone(r.lines), func(line string) bool { return !strings.Contains(line, text) }); len(got) != n {
		r.Errorf("want %d reports with %q, got: %q", n, text, r.lines)
	}
}

func (r *opsRig) admitted(f jobFuture, err error) jobFuture {
	r.Helper()
	must(r.T, err)
	return f
}

// until lets time pass, and all happen that is then due.
func (r *opsRig) until(at time.Duration) {
	time.Sleep(at - time.Since(r.began))
	synctest.Wait()
}

// job returns one whose key is its first letter, and whose runs are recorded and last so long.
func (r *opsRig) job(name string, lasts time.Duration) opsJob {
	return opsJob{Name: name, Key: name[:1], Do: func(ctx context.Context) error {
		r.record(&r.starts, fmt.Sprintf("%s@%v", name, time.Since(r.began)))
		select {
		case <-time.After(lasts):
		case <-ctx.Done():
		}
		return nil
	}}
}

func failingJob(name string) opsJob {
	return opsJob{Name: name, Key: name[:1], Do: func(context.Context) error { return errFlaky }}
}

// execute submits the named jobs, and lets each start if it can.
func (r *opsRig) execute(names string, lasts time.Duration) {
	r.Helper()
	for name := range strings.FieldsSeq(names) {
		must(r.T, r.Execute(background, r.job(name, lasts)))
		synctest.Wait()
	}
}

func (r *opsRig) wantStarts(want string) {
	r.Helper()
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	equal(r.T, "starts", strings.Join(r.starts, " "), want)
}

func joinedNames(jobs []opsJob) string {
	var names []string
	for _, j := range jobs {
		names = append(names, j.Name)
	}
	return strings.Join(names, " ")
}

// wantLists checks Running, as name#attempt@start, and all of Waiting.
func (r *opsRig) wantLists(running, waiting string) {
	r.Helper()
	synctest.Wait()
	var runs []string
	for _, run := range r.Running() {
		runs = append(runs, fmt.Sprintf("%s#%d@%v", run.Task.Name, run.Attempt, run.Started.Sub(r.began)))
	}
	equal(r.T, "Running", strings.Join(runs, " "), running)
	equal(r.T, "Waiting", joinedNames(r.Waiting(pools.Unbounded)), waiting)
}
