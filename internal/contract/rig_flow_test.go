//go:build withpools

package contract

import (
	"bytes"
	"cmp"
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

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

type flowPool[F jobFuture] interface {
	Submit(context.Context, Job) (F, error)
	TrySubmit(context.Context, Job) (F, error)
	Execute(context.Context, Job) error
	TryExecute(context.Context, Job) error
	WaitIdle(context.Context) error
	Shutdown(context.Context) error
	Close() error
	ShutdownNow() []Job
	AwaitTermination(context.Context) error
	Configure(...pools.Option) error
	Stats() pools.Stats
}

// flowRig is a pool in a synctest bubble, with a record of its runs, hooks and log.
type flowRig[P flowPool[F], F jobFuture] struct {
	*testing.T
	pool   P
	script *flowpools.Script
	began  time.Time

	// A test sets these before it submits.
	onHook  func(context.Context, flowpools.Call)
	onBatch func(context.Context, []Job) ([]string, error)

	mu     sync.Mutex
	starts []start
	runs   map[string]int
	calls  []flowpools.Call
	log    bytes.Buffer
}

type start struct {
	name string
	at   time.Duration
}

// newFlowRig makes a pool that is stopped when the test ends, and must then hold nothing.
func newFlowRig[P flowPool[F], F jobFuture](t *testing.T, build func(*flowpools.Script, ...pools.Option) (P, error), opts ...pools.Option) *flowRig[P, F] {
	t.Helper()
	r := &flowRig[P, F]{T: t, began: time.Now(), runs: map[string]int{}}
	r.script = &flowpools.Script{Run: r.run, RunBatch: r.runBatch, Hook: r.hook}
	r.script.Start = func() (*flowpools.Conn, error) { return &flowpools.Conn{}, nil }
	var err error
	r.pool, err = build(r.script, append(opts, pools.WithLogger(slog.New(slog.NewTextHandler(&r.log, nil))))...)
	must(t, err)
	t.Cleanup(func() {
		r.pool.ShutdownNow()
		must(t, r.pool.AwaitTermination(background))
		r.wantStats("Active=0 Queued=0 Blocked=0 BackingOff=0 Weight=0 Workers=0")
	})
	return r
}

func (r *flowRig[P, F]) now() time.Duration { return time.Since(r.began) }

// until lets time pass, and all happen that is then due.
func (r *flowRig[P, F]) until(at time.Duration) {
	time.Sleep(at - r.now())
	synctest.Wait()
}

func (r *flowRig[P, F]) run(ctx context.Context, j Job) (string, error) {
	r.started(j.Name)
	return j.Name, perform(ctx, j, pools.Attempt(ctx))
}

// runBatch performs the jobs one after another, and gives each its own fate.
func (r *flowRig[P, F]) runBatch(ctx context.Context, jobs []Job) ([]string, error) {
	r.started(strings.Join(namesOf(jobs), "+"))
	if r.onBatch != nil {
		return r.onBatch(ctx, jobs)
	}
	errs := make(pools.BatchErrors, len(jobs))
	for i, j := range jobs {
		r.mu.Lock()
		r.runs[j.Name]++
		run := r.runs[j.Name]
		r.mu.Unlock()
		errs[i] = perform(ctx, j, run)
	}
	return namesOf(jobs), errs
}

func (r *flowRig[P, F]) started(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.starts = append(r.starts, start{name, r.now()})
}

func (r *flowRig[P, F]) hook(ctx context.Context, call flowpools.Call) {
	call.Attempt = pools.Attempt(ctx)
	r.mu.Lock()
	r.calls = append(r.calls, call)
	r.mu.Unlock()
	if r.onHook != nil {
		r.onHook(ctx, call)
	}
}

// on makes one hook do something for one job.
func (r *flowRig[P, F]) on(hook, name string, do func()) {
	r.onHook = func(_ context.Context, call flowpools.Call) {
		if call.Hook == hook && call.Job.Name == name {
			do()
		}
	}
}

func (r *flowRig[P, F]) execute(jobs ...Job) {
	r.Helper()
	for _, j := range jobs {
		must(r.T, r.pool.Execute(background, j))
	}
}

func (r *flowRig[P, F]) submit(j Job) F {
	r.Helper()
	return r.submitUnder(background, j)
}

func (r *flowRig[P, F]) submitUnder(ctx context.Context, j Job) F {
	r.Helper()
	f, err := r.pool.Submit(ctx, j)
	must(r.T, err)
	return f
}

// submitCancellable also returns what ends the job's governing ctx.
func (r *flowRig[P, F]) submitCancellable(j Job) (F, context.CancelFunc) {
	r.Helper()
	ctx, cancel := context.WithCancel(background)
	r.Cleanup(cancel)
	return r.submitUnder(ctx, j), cancel
}

// unheardContext ends without telling context.AfterFunc, as if that function's goroutine were slow.
type unheardContext struct{ context.Context }

func (unheardContext) Value(any) any                       { return nil }
func (unheardContext) AfterFunc(func()) (stop func() bool) { return func() bool { return true } }

// submitAndEndUnheard ends the job's ctx once all is at rest. The pool learns that only by looking at the ctx.
func (r *flowRig[P, F]) submitAndEndUnheard(j Job) {
	r.Helper()
	ctx, cancel := context.WithCancel(background)
	defer cancel()
	r.submitUnder(unheardContext{ctx}, j)
	synctest.Wait()
}

// blocked is a submitter that had to wait.
type blocked struct {
	giveUp context.CancelFunc
	done   chan struct{}
	err    error
	at     time.Duration
}

// block calls Execute on a goroutine, and checks that it has to wait.
func (r *flowRig[P, F]) block(j Job) *blocked {
	r.Helper()
	ctx, cancel := context.WithCancel(background)
	b := &blocked{giveUp: cancel, done: make(chan struct{})}
	go func() {
		defer close(b.done)
		b.err = r.pool.Execute(ctx, j)
		b.at = r.now()
	}()
	if isClosedAtRest(b.done) {
		r.Fatalf("the submitter of %s did not block, and got %v", j.Name, b.err)
	}
	return b
}

func (r *flowRig[P, F]) wantAnswer(b *blocked, at time.Duration, err error) {
	r.Helper()
	<-b.done
	equal(r.T, "the submitter's return", b.at, at)
	wantError(r.T, b.err, err)
}

func (r *flowRig[P, F]) wantFull(j Job) {
	r.Helper()
	wantError(r.T, r.pool.TryExecute(background, j), pools.ErrRejected)
}

func (r *flowRig[P, F]) wantRoom(j Job) {
	r.Helper()
	must(r.T, r.pool.TryExecute(background, j))
}

func (r *flowRig[P, F]) configure(opts ...pools.Option) {
	r.Helper()
	must(r.T, r.pool.Configure(opts...))
}

func (r *flowRig[P, F]) wantIdleAt(at time.Duration) {
	r.Helper()
	must(r.T, r.pool.WaitIdle(background))
	equal(r.T, "the return of WaitIdle", r.now(), at)
}

func (r *flowRig[P, F]) wantClosedAt(at time.Duration) {
	r.Helper()
	ctx, cancel := context.WithTimeout(background, at+day)
	defer cancel()
	must(r.T, r.pool.Shutdown(ctx))
	equal(r.T, "the return of Shutdown", r.now(), at)
}

// wantLost closes the pool, and checks what that counts and that its error wraps all of errs.
func (r *flowRig[P, F]) wantLost(failed, dropped uint64, errs ...error) {
	r.Helper()
	err := r.pool.Close()
	var got pools.IncompleteError
	if incomplete, ok := errors.AsType[*pools.IncompleteError](err); ok {
		got = *incomplete
	}
	if got.Failed != failed || got.Dropped != dropped || (err == nil) != (failed+dropped == 0) {
		r.Errorf("Close returned %v, want %d failed and %d dropped", err, failed, dropped)
	}
	wantError(r.T, err, errs...)
}

func (r *flowRig[P, F]) recorded() []start {
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.starts)
}

// wantOrder waits a day, and compares the runs with a list such as "a@0s b+c@1s".
func (r *flowRig[P, F]) wantOrder(want string) {
	r.Helper()
	time.Sleep(day)
	equal(r.T, "starts", listStarts(r.recorded()), want)
}

// wantStarts is wantOrder for several workers: runs that start together go by name.
func (r *flowRig[P, F]) wantStarts(want string) {
	r.Helper()
	time.Sleep(day)
	starts := r.recorded()
	slices.SortFunc(starts, func(a, b start) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.name, b.name)) })
	equal(r.T, "starts", listStarts(starts), want)
}

func listStarts(starts []start) string {
	var words []string
	for _, s := range starts {
		words = append(words, fmt.Sprintf("%s@%v", s.name, s.at))
	}
	return strings.Join(words, " ")
}

func (r *flowRig[P, F]) callsOf(hooks ...string) []flowpools.Call {
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.calls), func(call flowpools.Call) bool { return !slices.Contains(hooks, call.Hook) })
}

// wantHook checks the jobs that a hook has got, in order, and that each error wraps all of errs.
func (r *flowRig[P, F]) wantHook(hook, names string, errs ...error) {
	r.Helper()
	var got []string
	for _, call := range r.callsOf(hook) {
		got = append(got, call.Job.Name)
		wantError(r.T, call.Err, errs...)
	}
	equal(r.T, "the jobs of hooks."+hook, strings.Join(got, " "), names)
}

func (r *flowRig[P, F]) delays() (delays []time.Duration) {
	for _, call := range r.callsOf("retry") {
		delays = append(delays, call.Delay)
	}
	return delays
}

func (r *flowRig[P, F]) logged(text string) int {
	synctest.Wait()
	return strings.Count(r.log.String(), text)
}

// wantStats checks the fields in a list such as "Queued=1 Paused=true".
func (r *flowRig[P, F]) wantStats(want string) {
	r.Helper()
	synctest.Wait()
	got := strings.Fields(strings.Trim(fmt.Sprintf("%+v", r.pool.Stats()), "{}"))
	for field := range strings.FieldsSeq(want) {
		if !slices.Contains(got, strings.Replace(field, "=", ":", 1)) {
			r.Errorf("at %v, want %s in %v", r.now(), field, got)
		}
	}
}

// wantOutcome checks that f has settled, with a result or else with an error that wraps all of errs.
func (r *flowRig[P, F]) wantOutcome(f F, result string, errs ...error) {
	r.Helper()
	got, err := r.outcome(f)
	if len(errs) == 0 {
		must(r.T, err)
		equal(r.T, "the result", got, result)
	}
	wantError(r.T, err, errs...)
}

func (r *flowRig[P, F]) outcome(f F) (string, error) {
	r.Helper()
	if !isClosedAtRest(f.Done()) {
		r.Fatalf("at %v, the future has not settled", r.now())
	}
	return f.Get(background)
}

func (r *flowRig[P, F]) wantPanic(f F) {
	r.Helper()
	_, err := r.outcome(f)
	if _, ok := errors.AsType[*pools.PanicError](err); !ok {
		r.Errorf("got %v, want a panic", err)
	}
}

func (r *flowRig[P, F]) wantPending(f F) {
	r.Helper()
	equal(r.T, "the future has settled", isClosedAtRest(f.Done()), false)
}
