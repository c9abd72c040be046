package variant

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

// Task is the task of every variant. It cannot be compared.
type Task struct {
	ID, Key int
	Weight  int
	Group   int // what coalesce.by compares
	Body    func(context.Context) (int, error)
	Split   func(Scope) (int, error) // takes the place of Body, if set, in a fork/join pool
	OnBatch func([]Task)             // called, if set, with the batch that the task is the first of
	OnBy    func()                   // called, if set, when a queue asks for the key
}

// Run is a handler.
func (t Task) Run(ctx context.Context) (int, error) { return t.Body(ctx) }

// RunAlone is a handler without a context.
func (t Task) RunAlone() (int, error) { return t.Body(context.Background()) }

// RunBatch is a batch handler, in which each task has its own outcome.
func RunBatch(ctx context.Context, tasks []Task) ([]int, error) {
	if first := tasks[0]; first.OnBatch != nil {
		first.OnBatch(tasks)
	}
	results, errs := make([]int, len(tasks)), make(pools.BatchErrors, len(tasks))
	for i, task := range tasks {
		results[i], errs[i] = task.Body(ctx)
	}
	return results, errs
}

// By is the task's priority or key.
func (t Task) By() int {
	if t.OnBy != nil {
		t.OnBy()
	}
	return t.Key
}

// Conn is a worker's state.
type Conn struct{ inUse, stopped atomic.Bool }

// Run is a handler that fails unless it has a live Conn to itself.
func (c *Conn) Run(ctx context.Context, task Task) (int, error) {
	if c == nil || c.stopped.Load() || c.inUse.Swap(true) {
		return 0, errors.New("the worker's state is missing, stopped or shared")
	}
	defer c.inUse.Store(false)
	return task.Body(ctx)
}

// RunBatch is Run for a batch.
func (c *Conn) RunBatch(ctx context.Context, tasks []Task) (results []int, err error) {
	_, err = c.Run(ctx, Task{Body: func(ctx context.Context) (int, error) {
		results, err = RunBatch(ctx, tasks)
		return 0, err
	}})
	return results, err
}

// Event is a call of a hook, or of a worker's start or stop.
type Event struct {
	Hook   string
	Ctx    context.Context
	ID     int
	Result int
	Err    error
}

// Probe is the receiver of a pool's hooks. It passes each call to On, whose error
// the hook returns if it can.
type Probe struct{ On func(Event) error }

func (p *Probe) notify(e Event) { _ = p.On(e) }

// Start is workers.start.
func (p *Probe) Start(ctx context.Context) (*Conn, error) {
	if err := p.On(Event{Hook: "start", Ctx: ctx}); err != nil {
		return nil, err
	}
	return &Conn{}, nil
}

// Stop is workers.stop.
func (p *Probe) Stop(c *Conn) error {
	c.stopped.Store(true)
	return p.On(Event{Hook: "stop"})
}

// Before is hooks.before.
func (p *Probe) Before(ctx context.Context, t Task) {
	p.notify(Event{Hook: "before", Ctx: ctx, ID: t.ID})
}

// After is hooks.after.
func (p *Probe) After(ctx context.Context, t Task, result int, err error) {
	p.notify(Event{"after", ctx, t.ID, result, err})
}

// Error is hooks.error.
func (p *Probe) Error(ctx context.Context, t Task, err error) {
	p.notify(Event{Hook: "error", Ctx: ctx, ID: t.ID, Err: err})
}

// Drop is hooks.drop.
func (p *Probe) Drop(t Task, err error) { p.notify(Event{Hook: "drop", ID: t.ID, Err: err}) }

// Retry is hooks.retry.
func (p *Probe) Retry(ctx context.Context, t Task, err error, _ time.Duration) {
	p.notify(Event{Hook: "retry", Ctx: ctx, ID: t.ID, Err: err})
}

// Reject is hooks.reject.
func (p *Probe) Reject(ctx context.Context, t Task) error {
	return p.On(Event{Hook: "reject", Ctx: ctx, ID: t.ID})
}

// Terminated is hooks.terminated.
func (p *Probe) Terminated() { p.notify(Event{Hook: "terminated"}) }
