//go:build withpools

package contract

import (
	"context"
	"log/slog"
	"maps"
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

// size is a pool's limits. A synchronous queue ignores the capacity.
type size struct{ core, max, capacity int }

func fixed(workers, capacity int) size { return size{workers, workers, capacity} }

func (s size) options(v Variant) []pools.Option {
	opts := []pools.Option{pools.WithWorkers(s.core, s.max)}
	if queues(v) && s.capacity > 0 {
		opts = append(opts, pools.WithQueueCapacity(s.capacity))
	}
	return opts
}

// rig is a pool in a bubble, with tasks that run until the test ends them.
type rig struct {
	Pool
	Variant
	t *testing.T

	mu      sync.Mutex
	gates   map[int]chan func() (int, error)
	ctxs    map[int]context.Context // of the tasks that have started
	started []int                   // in order
	live    map[int]bool
	futures []Future
	events  []Event // with the pool's log lines as the hook "log", whose Result is their number of tasks
	hooks   map[string]func(Event) error
	ending  chan struct{}
}

func newRig(t *testing.T, s Subject, size size) *rig {
	r := &rig{
		Variant: s.Variant, t: t, ending: make(chan struct{}),
		gates: map[int]chan func() (int, error){}, ctxs: map[int]context.Context{}, live: map[int]bool{},
		hooks: map[string]func(Event) error{},
	}
	var err error
	r.Pool, err = s.New(&variant.Probe{On: r.record}, append(size.options(s.Variant), pools.WithName("rig"), pools.WithLogger(slog.New(logbook{r: r}))))
	must(r.t, err)
	return r
}

// end closes the pool, and checks what must hold after any test.
func (r *rig) end() {
	close(r.ending)
	r.ShutdownNow()
	must(r.t, r.AwaitTermination(background))
	synctest.Wait()
	for _, f := range r.futures {
		check(r.t, settled(f), "a future never settled")
	}
	s := r.stats()
	check(r.t, s.Active+s.Queued+s.Blocked+s.Workers == 0, "a terminated pool has %+v", s)
	if outerHooks(r.Variant) {
		equal(r.t, "calls of the terminated hook", len(r.calls("terminated")), 1)
	}
}

func (r *rig) record(e Event) error {
	r.mu.Lock()
	r.events = append(r.events, e)
	hook := r.hooks[e.Hook]
	r.mu.Unlock()
	if hook == nil {
		return nil
	}
	return hook(e)
}

// on gives a hook a body.
func (r *rig) on(hook string, body func(Event) error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.hooks[hook] = body
}

type logbook struct {
	slog.Handler
	r *rig
}

func (logbook) Enabled(context.Context, slog.Level) bool { return true }

func (l logbook) Handle(_ context.Context, record slog.Record) error {
	e, named := Event{Hook: "log"}, false
	for attr := range record.Attrs {
		if err, ok := attr.Value.Any().(error); ok {
			e.Err = err
		}
		if attr.Key == "tasks" {
			e.Result = int(attr.Value.Int64())
		}
		named = named || attr.Key == "pool" && attr.Value.String() == "rig"
	}
	if !named {
		l.r.t.Errorf("the log line %q lacks the pool's name", record.Message)
	}
	return l.r.record(e)
}

func (r *rig) gate(id int) chan func() (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.gates[id] == nil {
		r.gates[id] = make(chan func() (int, error), 1)
	}
	return r.gates[id]
}

// task returns a task that holds its worker until it is ended, whatever its ctx does.
// Its key is its id, so tasks made in order also run in order.
func (r *rig) task(id int) Task { return r.keyed(id, id) }

func (r *rig) keyed(id, key int) Task {
	gate := r.gate(id)
	return Task{ID: id, Key: key, Body: func(ctx context.Context) (int, error) {
		r.mu.Lock()
		if r.ctxs[id] != nil {
			r.t.Errorf("task %d runs twice", id)
		}
		r.ctxs[id], r.live[id], r.started = ctx, true, append(r.started, id)
		r.mu.Unlock()
		defer func() {
			r.mu.Lock()
			defer r.mu.Unlock()
			delete(r.live, id)
		}()
		select {
		case ending := <-gate:
			return ending()
		case <-r.ending:
			return 0, nil
		}
	}}
}

func (r *rig) tasks(ids ...int) []Task {
	var tasks []Task
	for _, id := range ids {
		tasks = append(tasks, r.task(id))
	}
	return tasks
}

// instant returns a task that succeeds at once, with its id.
func instant(id int) Task {
	return Task{ID: id, Key: id, Body: func(context.Context) (int, error) { return id, nil }}
}

// execute submits tasks in a burst, without waiting for the workers.
func (r *rig) execute(ids ...int) {
	r.t.Helper()
	for _, id := range ids {
		must(r.t, r.Execute(background, r.task(id)))
	}
}

func (r *rig) submit(ctx context.Context, id int) Future {
	r.t.Helper()
	return r.keep(r.Submit(ctx, r.task(id)))
}

// keep notes a future, which must settle in the end.
func (r *rig) keep(f Future, err error) Future {
	r.t.Helper()
	must(r.t, err)
	r.futures = append(r.futures, f)
	return f
}

// fill holds the only worker with task 1, and the only slot, if any, with task 2.
func (r *rig) fill() {
	r.t.Helper()
	if r.execute(1); queues(r.Variant) {
		r.execute(2)
	}
	r.running(1)
}

func (r *rig) conclude(id int, ending func() (int, error)) {
	r.gate(id) <- ending
	synctest.Wait()
}

// finish lets tasks succeed, one after the other, with ten times their ids.
func (r *rig) finish(ids ...int) {
	for _, id := range ids {
		r.conclude(id, func() (int, error) { return 10 * id, nil })
	}
}

func (r *rig) fail(id int)    { r.conclude(id, func() (int, error) { return 0, errPlanned }) }
func (r *rig) explode(id int) { r.conclude(id, plannedPanic) }
func (r *rig) goexit(id int)  { r.conclude(id, func() (int, error) { runtime.Goexit(); return 0, nil }) }

func plannedPanic() (int, error) { panic(errPlanned) }

// running checks which tasks are running once the pool is at rest.
func (r *rig) running(ids ...int) {
	r.t.Helper()
	equalSlices(r.t, "running tasks", r.runningNow(), ids)
}

func (r *rig) runningNow() []int {
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Sorted(maps.Keys(r.live))
}

// order returns the tasks that have started, in that order.
func (r *rig) order() []int {
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.started)
}

// ctx returns the context of a task that has started.
func (r *rig) ctx(id int) context.Context {
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.ctxs[id]
}

// calls returns the calls of some hooks so far.
func (r *rig) calls(hooks ...string) []Event {
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.events), func(e Event) bool { return !slices.Contains(hooks, e.Hook) })
}

func (r *rig) stats() pools.Stats {
	r.t.Helper()
	synctest.Wait()
	s := r.Stats()
	check(r.t, balanced(s), "Stats does not balance: %+v", s)
	return s
}

func (r *rig) configure(opts ...pools.Option) {
	r.t.Helper()
	must(r.t, r.Configure(opts...))
}

// beginShutdown shuts the pool down without waiting.
func (r *rig) beginShutdown() { _ = r.Shutdown(ended()) }
