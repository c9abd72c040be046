//poolgen:if Retry

package templates

// Retry holds if the spec has that key, and RetryHook if it has hooks.retry.
func (o Options) Retry() bool     { return o.Spec.Flow.Retry.Attempts > 0 }
func (o Options) RetryHook() bool { return o.Spec.Hooks.Retry.IsSet() }

//poolgen:doc XPool.Shutdown
// It waits for retries too. Where attempts are unbounded, it ends the back-offs, and
// the next failure is final.

//poolgen:doc XFuture.Cancel
// A task in back-off counts as queued; its error also wraps its last failure.
