package templates

import (
	"context"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Execute submits task and forgets it.
// [Context] The task gets the values of ctx, but goes on when ctx ends.
// [!Context] Once admitted, the task runs even if ctx ends.
func (p *XPool) Execute(ctx context.Context, task xPoolTask) error {
	return seam.Forget(ctx, p, task, seam.Policy(), func() error {
		return p.submit(ctx, &xPoolJob{task: task, ctx: ctx, key: seam.KeyOf(p, task)}, seam.Policy())
	})
}

// TryExecute is like Execute, and returns pools.ErrRejected if the pool is full.
func (p *XPool) TryExecute(ctx context.Context, task xPoolTask) error {
	return seam.Forget(ctx, p, task, poolimpl.Abort, func() error {
		return p.submit(ctx, &xPoolJob{task: task, ctx: ctx, key: seam.KeyOf(p, task)}, poolimpl.Abort)
	})
}

// ExecuteBatch is a cheaper loop of Execute. It stops at the first error, and n
// is the number of tasks before that.
func (p *XPool) ExecuteBatch(ctx context.Context, tasks []xPoolTask) (n int, err error) {
	return seam.ForgetAll(ctx, p, tasks, func() (int, error) {
		keys := seam.KeysOf(p, tasks)
		for n < len(tasks) {
			job, err := &xPoolJob{ctx: ctx}, ctx.Err()
			seam.Arrive(p, job)
			p.base.Lock()
			fits := err == nil && p.ctl.runState() == pools.Running && p.blocked.Len() == 0
			// A long batch lets go of the lock now and then, so that workers get a turn.
			for end := n + 256; fits && n < end && n < len(tasks); {
				job.task, job.key = tasks[n], seam.KeyAt(keys, n)
				if fits = p.placeLocked(job); fits {
					n++
					seam.Reuse(job)
					if !empty(&seam.Extend) {
						rest := poolimpl.Prefix(tasks[n:], end-n)
						n += seam.Extend(p, job, rest)
					}
				}
			}
			seam.Unlock(p)
			if n < len(tasks) {
				if err := p.submit(ctx, &xPoolJob{task: tasks[n], ctx: ctx, key: seam.KeyAt(keys, n)}, seam.Policy()); err != nil {
					return n, err
				}
				n++
			}
		}
		return n, nil
	})
}

// Submit admits task as Execute does, and returns its future. Here ctx governs the
// [Context] task: its end prevents the start, or else ends the task's context.
// [!Context] task: if it ends first, the task never starts and gets that error.
func (p *XPool) Submit(ctx context.Context, task xPoolTask) (*XFuture, error) {
	f := &XFuture{}
	if err := p.govern(ctx, task, f, seam.Policy()); err != nil {
		return nil, err
	}
	return f, nil
}

// Call submits task and waits for its outcome.
func (p *XPool) Call(ctx context.Context, task xPoolTask) (result xPoolResult, err error) {
	// [Context] The future cannot be borrowed too, since the handler may keep its context.
	call := p.calls.Get()
	f := pick(opt.Context() || seam.KeepsFutures(), &XFuture{}, &call.Future)
	if err := p.govern(ctx, task, f, seam.Policy()); err != nil {
		p.calls.Put(call)
		return result, err
	}
	withdrawn := f.core.Await(ctx, f, &call.Waiter)
	result, err = f.core.Result, f.core.Err()
	if !withdrawn {
		p.calls.Put(call)
	}
	return result, err
}

// govern submits a task that ctx governs, with f as its future.
func (p *XPool) govern(ctx context.Context, task xPoolTask, f *XFuture, policy poolimpl.Policy) error {
	f.pool = p
	return seam.Govern(ctx, p, task, f, policy, func() error {
		f.core.Govern(ctx)
		if opt.Context() {
			f.ctx.Govern(ctx, &p.base.Root)
		}
		return p.submit(ctx, &xPoolJob{task: task, future: f, key: seam.KeyOf(p, task)}, policy)
	})
}
