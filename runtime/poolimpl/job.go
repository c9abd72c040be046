package poolimpl

// Job is a task with its future.
type Job[T any] struct {
	Task   T
	Future AnyFuture // nil if nobody waits

	// Unattended says that one of the pool's own goroutines drops the job, so that nobody could recover a panic.
	Unattended bool
}

// promise returns the job's future, or nil if nobody waits.
func (job Job[T]) promise() *Promise {
	if job.Future == nil {
		return nil
	}
	return job.Future.AsPromise()
}

// Promises returns the job's future, if it has one.
func (job Job[T]) Promises() []*Promise {
	if job.Future == nil {
		return nil
	}
	return []*Promise{job.promise()}
}

// withdraw notes that no worker will get the job, so that Cancel leaves it alone. It runs under the lock.
func (job Job[T]) withdraw() {
	if job.Future != nil {
		job.promise().Withdraw()
	}
}

// AnyFuture is a *Future with any type of result.
type AnyFuture interface {
	Fail(error)
	Settle()
	AsPromise() *Promise
}

// AsPromise returns the part of a future that does not depend on its result.
func (p *Promise) AsPromise() *Promise { return p }
