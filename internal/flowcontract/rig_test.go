//go:build withpools

package flowcontract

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

	"github.com/poolgen/poolgen/internal/flowcontract/testpool"
	"github.com/poolgen/poolgen/runtime/pools"
)

const (
	ms  = time.Millisecond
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

type pool[F future] interface {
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

// rig is a pool in a synctest bubble, with a record of its runs, hooks and log.
type rig[P pool[F], F future] struct {
	*testing.T
	pool   P
	script *testpool.Script
	began  time.Time

	// A test sets these before it submits.
	onHook  func(context.Context, testpool.Call)
	onBatch func(context.Context, []Job) ([]string, error)

	mu     sync.Mutex
	starts []start
	runs   map[string]int
	calls  []testpool.Call
	log    bytes.Buffer
}

type start struct {
	name string
	at   time.Duration
}

// bubble runs a subtest in fake time. It fails if a goroutine is left.
func bubble(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

// open makes a pool that is stopped when the test ends, and must then hold nothing.
func open[P pool[F], F future](t *testing.T, build func(*testpool.Script, ...pools.Option) (P, error), opts ...pools.Option) *rig[P, F] {
	t.Helper()
	r := &rig[P, F]{T: t, began: time.Now(), runs: map[string]int{}}
	r.script = &testpool.Script{Run: r.run, RunBatch: r.runBatch, Hook: r.hook}
	r.script.Start = func() (*testpool.Conn, error) { return &testpool.Conn{}, nil }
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

func (r *rig[P, F]) now() time.Duration { return time.Since(r.began) }

// until lets time pass, and all happen that is then due.
func (r *rig[P, F]) until(at time.Duration) {
	time.Sleep(at - r.now())
	synctest.Wait()
}

func (r *rig[P, F]) run(ctx context.Context, j Job) (string, error) {
	r.started(j.Name)
	return j.Name, perform(ctx, j, pools.Attempt(ctx))
}

// runBatch performs the jobs one after another, and gives each its own fate.
func (r *rig[P, F]) runBatch(ctx context.Context, jobs []Job) ([]string, error) {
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

func (r *rig[P, F]) started(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.starts = append(r.starts, start{name, r.now()})
}

func (r *rig[P, F]) hook(ctx context.Context, call testpool.Call) {
	call.Attempt = pools.Attempt(ctx)
	r.mu.Lock()
	r.calls = append(r.calls, call)
	r.mu.Unlock()
	if r.onHook != nil {
		r.onHook(ctx, call)
	}
}

// on makes one hook do something for one job.
func (r *rig[P, F]) on(hook, name string, do func()) {
	r.onHook = func(_ context.Context, call testpool.Call) {
		if call.Hook == hook && call.Job.Name == name {
			do()
		}
	}
}

func (r *rig[P, F]) execute(jobs ...Job) {
	r.Helper()
	for _, j := range jobs {
		must(r.T, r.pool.Execute(background, j))
	}
}

func (r *rig[P, F]) submit(j Job) F {
	r.Helper()
	return r.submitUnder(background, j)
}

func (r *rig[P, F]) submitUnder(ctx context.Context, j Job) F {
	r.Helper()
	f, err := r.pool.Submit(ctx, j)
	must(r.T, err)
	return f
}

// submitCancellable also returns what ends the job's governing ctx.
func (r *rig[P, F]) submitCancellable(j Job) (F, context.CancelFunc) {
	r.Helper()
	ctx, cancel := context.WithCancel(background)
	r.Cleanup(cancel)
	return r.submitUnder(ctx, j), cancel
}

// blocked is a submitter that had to wait.
type blocked struct {
	giveUp context.CancelFunc
	done   chan struct{}
	err    error
	at     time.Duration
}

// block calls Execute on a goroutine, and checks that it has to wait.
func (r *rig[P, F]) block(j Job) *blocked {
	r.Helper()
	ctx, cancel := context.WithCancel(background)
	b := &blocked{giveUp: cancel, done: make(chan struct{})}
	go func() {
		defer close(b.done)
		b.err = r.pool.Execute(ctx, j)
		b.at = r.now()
	}()
	if isClosed(b.done) {
		r.Fatalf("the submitter of %s did not block, and got %v", j.Name, b.err)
	}
	return b
}

func (r *rig[P, F]) wantAnswer(b *blocked, at time.Duration, err error) {
	r.Helper()
	<-b.done
	equal(r.T, "the submitter's return", b.at, at)
	wantError(r.T, b.err, err)
}

func (r *rig[P, F]) wantFull(j Job) {
	r.Helper()
	wantError(r.T, r.pool.TryExecute(background, j), pools.ErrRejected)
}

func (r *rig[P, F]) wantRoom(j Job) {
	r.Helper()
	must(r.T, r.pool.TryExecute(background, j))
}

func (r *rig[P, F]) configure(opts ...pools.Option) {
	r.Helper()
	must(r.T, r.pool.Configure(opts...))
}

func (r *rig[P, F]) wantIdleAt(at time.Duration) {
	r.Helper()
	must(r.T, r.pool.WaitIdle(background))
	equal(r.T, "the return of WaitIdle", r.now(), at)
}

func (r *rig[P, F]) wantClosedAt(at time.Duration) {
	r.Helper()
	ctx, cancel := context.WithTimeout(background, at+day)
	defer cancel()
	must(r.T, r.pool.Shutdown(ctx))
	equal(r.T, "the return of Shutdown", r.now(), at)
}

// wantLost closes the pool, and checks what that counts and that its error wraps all of errs.
func (r *rig[P, F]) wantLost(failed, dropped uint64, errs ...error) {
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

func (r *rig[P, F]) recorded() []start {
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.starts)
}

// wantOrder waits a day, and compares the runs with a list such as "a@0s b+c@1s".
func (r *rig[P, F]) wantOrder(want string) {
	r.Helper()
	time.Sleep(day)
	equal(r.T, "starts", listStarts(r.recorded()), want)
}

// wantStarts is wantOrder for several workers: runs that start together go by name.
func (r *rig[P, F]) wantStarts(want string) {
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

func (r *rig[P, F]) callsOf(hooks ...string) []testpool.Call {
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.calls), func(call testpool.Call) bool { return !slices.Contains(hooks, call.Hook) })
}

// wantHook checks the jobs that a hook has got, in order, and that each error wraps all of errs.
func (r *rig[P, F]) wantHook(hook, names string, errs ...error) {
	r.Helper()
	var got []string
	for _, call := range r.callsOf(hook) {
		got = append(got, call.Job.Name)
		wantError(r.T, call.Err, errs...)
	}
	equal(r.T, "the jobs of hooks."+hook, strings.Join(got, " "), names)
}

func (r *rig[P, F]) delays() (delays []time.Duration) {
	for _, call := range r.callsOf("retry") {
		delays = append(delays, call.Delay)
	}
	return delays
}

func (r *rig[P, F]) logged(text string) int {
	synctest.Wait()
	return strings.Count(r.log.String(), text)
}

// wantStats checks the fields in a list such as "Queued=1 Paused=true".
func (r *rig[P, F]) wantStats(want string) {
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
func (r *rig[P, F]) wantOutcome(f F, result string, errs ...error) {
	r.Helper()
	got, err := r.outcome(f)
	if len(errs) == 0 {
		must(r.T, err)
		equal(r.T, "the result", got, result)
	}
	wantError(r.T, err, errs...)
}

func (r *rig[P, F]) outcome(f F) (string, error) {
	r.Helper()
	if !isClosed(f.Done()) {
		r.Fatalf("at %v, the future has not settled", r.now())
	}
	return f.Get(background)
}

func (r *rig[P, F]) wantPanic(f F) {
	r.Helper()
	_, err := r.outcome(f)
	if _, ok := errors.AsType[*pools.PanicError](err); !ok {
		r.Errorf("got %v, want a panic", err)
	}
}

func (r *rig[P, F]) wantPending(f F) {
	r.Helper()
	equal(r.T, "the future has settled", isClosed(f.Done()), false)
}

func isClosed(done <-chan struct{}) bool {
	synctest.Wait()
	select {
	case <-done:
		return true
	default:
		return false
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[V comparable](t *testing.T, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func wantError(t *testing.T, err error, wanted ...error) {
	t.Helper()
	for _, want := range wanted {
		if !errors.Is(err, want) {
			t.Errorf("got the error %v, want %v", err, want)
		}
	}
}

// within returns a context that ends after d, or with the test.
func within(t *testing.T, d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(background, d)
	t.Cleanup(cancel)
	return ctx
}

func wantText(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one that says %q", err, part)
		}
	}
}
