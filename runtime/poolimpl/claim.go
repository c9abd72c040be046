package poolimpl

// A task that is promised to a worker may have to wait for workers.start, which can take any time.
// A call whose context ends meanwhile does not wait for that. It settles the future itself, and the
// worker later skips the task. To rule that out, a worker claims a task before it runs it.

// Claim notes that a worker is about to run the task, so that its caller can no longer abandon it. It
// does nothing if the caller already has. It runs under the lock.
func (p *Promise) Claim() {
	if p.Phase != Abandoned {
		p.Phase = Claimed
	}
}

// AbandonAndUnlock releases the lock, and settles the future of a call that has given up, if its
// task may be waiting for workers.start.
func (b *Base[T]) AbandonAndUnlock(p *Promise) {
	mayAwaitStart := b.starts != nil && p.Phase == Active
	if !mayAwaitStart || !p.Origin.IsInternal() || p.IsSettled() {
		b.Unlock()
		return
	}
	p.Phase = Abandoned
	b.Unlock()
	p.Fail(b.cancelledError(p))
}
