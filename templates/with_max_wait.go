//poolgen:if MaxWait

package templates

// MaxWait holds if the spec has queue.max_wait.
func (o Options) MaxWait() bool { return o.Spec.Flow.MaxWait > 0 }

//poolgen:doc XPool.Configure
// The exception is pools.WithMaxWait, which drops the tasks that have waited so long already.

//poolgen:doc XPool.Execute
// A task that waits too long for its first run is dropped with pools.ErrExpired.

//poolgen:doc XPool.Shutdown
// Meanwhile a task that waits too long still expires.
