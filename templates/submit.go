package templates

import (
	"context"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Execute submits task and forgets it.
// [optErrorHook] A failure goes to the error hook.
// [!optErrorHook] A failure is logged.
// [optBlock] If the pool is full, Execute waits for room or the end of ctx.
// [optAbort] If the pool is full, Execute returns pools.ErrRejected.
// [optCallerRuns] If the pool is full, Execute runs the task itself and returns nil.
// [optDiscard] If the pool is full, Execute discards the task and returns nil.
// [optDiscardOldest] If the pool is full, Execute discards the oldest queued task.
// [optCustom] If the pool is full, Execute returns what the reject hook does.
// [optContext] The task gets the values of ctx, but goes on when ctx ends.
// [!optContext] Once admitted, the task runs even if ctx ends.
func (p *XPool) Execute(ctx context.Context, task xPoolTask) error {
	return p.submit(ctx, &xPoolJob{task: task, ctx: ctx, key: p.keyOf(task)}, xPoolPolicy)
}

// TryExecute is like Execute, and returns pools.ErrRejected if the pool is full.
func (p *XPool) TryExecute(ctx context.Context, task xPoolTask) error {
	return p.submit(ctx, &xPoolJob{task: task, ctx: ctx, key: p.keyOf(task)}, poolimpl.Abort)
}

// ExecuteBatch is a cheaper loop of Execute. It stops at the first error, and n
// is the number of tasks before that.
func (p *XPool) ExecuteBatch(ctx context.Context, tasks []xPoolTask) (n int, err error) {
	keys := p.keysOf(tasks)
	for n < len(tasks) {
		err := ctx.Err()
		now := p.stopwatch.Now()
		p.mu.Lock()
		live := err == nil && p.ctl.runState() == pools.Running && p.blocked.Len() == 0
		// A long batch lets go of the lock now and then, so that workers get a turn.
		for end := n + 256; live && n < end && n < len(tasks) && p.placeLocked(&xPoolJob{task: tasks[n], ctx: ctx, key: keys[n], admitted: now}); {
			n++
			if optFifo && p.queued > 0 {
				// Once one task has had to queue, so have the rest.
				rest := poolimpl.Prefix(tasks[n:], end-n)
				slots := p.queue.extend(len(poolimpl.Prefix(rest, p.limits.Capacity-p.queue.len())))
				for i := range slots {
					slots[i] = xPoolJob{task: rest[i], ctx: ctx, admitted: now}
				}
				n, p.queued = n+len(slots), p.queued+len(slots)
			}
		}
		p.unlock()
		if n < len(tasks) {
			if err := p.submit(ctx, &xPoolJob{task: tasks[n], ctx: ctx, key: keys[n]}, xPoolPolicy); err != nil {
				return n, err
			}
			n++
		}
	}
	return n, nil
}

// keysOf evaluates the keys up front, since that may not happen under the lock.
func (p *XPool) keysOf(tasks []xPoolTask) []xPoolKey {
	keys := make([]xPoolKey, len(tasks))
	for i, task := range tasks {
		keys[i] = p.keyOf(task)
	}
	return keys
}

// Submit admits task as Execute does, and returns its future. Here ctx governs the
// [optContext] task: its end prevents the start, or else ends the task's context.
// [!optContext] task: if it ends first, the task never starts and gets that error.
func (p *XPool) Submit(ctx context.Context, task xPoolTask) (*XFuture, error) {
	f := p.newFuture(ctx)
	if err := p.submit(ctx, &xPoolJob{task: task, future: f, key: p.keyOf(task)}, xPoolPolicy); err != nil {
		return nil, err
	}
	return f, nil
}

// Call submits task and waits for its outcome.
// [optQueue] If ctx ends, Call withdraws a queued task and returns that error, but waits for a running one.
// [!optQueue] It waits for a running task even if ctx ends.
//
//poolgen:if optResult
func (p *XPool) Call(ctx context.Context, task xPoolTask) (result xPoolResult, err error) {
	if optContext {
		f, err := p.Submit(ctx, task)
		if err != nil {
			return result, err
		}
		call := p.waiters.Get()
		f.core.Await(ctx, f, &call.Waiter)
		p.waiters.Put(call)
		return f.core.Result, f.core.Err()
	} else {
		call := p.calls.Get()
		f := &call.Future
		f.pool = p
		f.core.Govern(ctx)
		if err := p.submit(ctx, &xPoolJob{task: task, future: f, key: p.keyOf(task)}, xPoolPolicy); err != nil {
			return result, err
		}
		withdrawn := f.core.Await(ctx, f, &call.Waiter)
		result, err = f.core.Result, f.core.Err()
		if !withdrawn {
			p.calls.Put(call)
		}
		return result, err
	}
}

// Call_void submits task and waits for its outcome.
// [optQueue] If ctx ends, Call withdraws a queued task and returns that error, but waits for a running one.
// [!optQueue] It waits for a running task even if ctx ends.
//
//poolgen:if !optResult
func (p *XPool) Call_void(ctx context.Context, task xPoolTask) error {
	if optContext {
		f, err := p.Submit(ctx, task)
		if err != nil {
			return err
		}
		call := p.waiters.Get()
		f.core.Await(ctx, f, &call.Waiter)
		p.waiters.Put(call)
		return f.core.Err()
	} else {
		call := p.calls.Get()
		f := &call.Future
		f.pool = p
		f.core.Govern(ctx)
		if err := p.submit(ctx, &xPoolJob{task: task, future: f, key: p.keyOf(task)}, xPoolPolicy); err != nil {
			return err
		}
		withdrawn := f.core.Await(ctx, f, &call.Waiter)
		err := f.core.Err()
		if !withdrawn {
			p.calls.Put(call)
		}
		return err
	}
}

func (p *XPool) newFuture(ctx context.Context) *XFuture {
	f := &XFuture{pool: p}
	f.core.Govern(ctx)
	if optContext {
		f.ctx.Govern(ctx, &p.root)
	}
	return f
}
