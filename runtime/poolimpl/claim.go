package poolimpl

// A task that is promised to a worker may have to wait for workers.start, which can take any time.
// A call whose context ends meanwhile does not wait for that. It settles the future itself, and the
// worker later skips the task. To rule that out, a worker claims a task before it runs it.

// Claim keeps the task's caller waiting from now on, unless that has left. It runs under the lock.
func (p *promise) Claim() {
	if p.Phase != Abandoned {
		p.Phase = Claimed
	}
}

// Unclaim undoes Claim, for a worker that has to call workers.start before it can run the task.
func (b *Base[T]) Unclaim(w *Worker, future Outcome) {
	if !w.served {
		return // the caller is running the task itself
	}
	p := future.promised()
	ctx := p.ctx
	b.Lock()
	p.Phase = Active
	b.Unlock()
	// A caller that gave up just before has found the task claimed, and does not ask again.
	if ctx != nil && ctx.Err() != nil {
		b.Lock()
		b.abandonAndUnlock(p)
	}
}

// ClaimOrSkip follows the call of workers.start after Unclaim. It claims the task again or, if its
// context has ended meanwhile, disposes of it. It sets skipped first, since the drop hook may not return.
func (b *Base[T]) ClaimOrSkip(w *Worker, job Job[T], skipped *bool) {
	if !w.served {
		return
	}
	p := job.promise()
	b.Lock()
	p.Claim()
	b.Unlock()
	if p.GivenUp() {
		*skipped = true
		b.Skip(job)
	}
}

// LogUnusedStart logs the error of workers.start, if there was one, when the task that would have
// failed with it has been skipped.
func (l *Life) LogUnusedStart(err error) {
	if err != nil {
		l.report.Failed("workers.start", err)
	}
}

// abandonAndUnlock releases the lock, and settles the future of a call that has given up, if its
// task may be waiting for workers.start.
func (b *Base[T]) abandonAndUnlock(p *promise) {
	if !b.starts.expected || p.Phase != Active || !p.Origin.isHidden() || p.isSettled() {
		b.Unlock()
		return
	}
	p.Phase = Abandoned
	b.Unlock()
	p.Fail(b.cancelledError(p))
}
