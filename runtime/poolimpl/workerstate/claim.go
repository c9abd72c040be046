package workerstate

import "github.com/poolgen/poolgen/runtime/poolimpl"

// Unclaim undoes Claim, for a worker that has to call workers.start before it can run the task.
func Unclaim[T any](b *poolimpl.Base[T], w *poolimpl.Worker, future poolimpl.AnyFuture) {
	if w.IsCaller() {
		return // the caller is running the task itself
	}
	p := future.AsPromise()
	ctx := p.Context()
	b.Lock()
	p.Phase = poolimpl.Active
	b.Unlock()
	// A caller that gave up just before has found the task claimed, and does not ask again.
	if ctx != nil && ctx.Err() != nil {
		b.Lock()
		b.AbandonAndUnlock(p)
	}
}

// ClaimOrSkip follows the call of workers.start after Unclaim. It claims the task again or, if its
// context has ended meanwhile, disposes of it. It sets skipped first, since the drop hook may not return.
func ClaimOrSkip[T any](b *poolimpl.Base[T], w *poolimpl.Worker, job poolimpl.Job[T], skipped *bool) {
	if w.IsCaller() {
		return
	}
	p := job.Future.AsPromise()
	b.Lock()
	p.Claim()
	b.Unlock()
	if p.IsCancelled() {
		*skipped = true
		b.Skip(job)
	}
}
