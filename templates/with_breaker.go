//poolgen:if Breaker

package templates

// Breaker holds if the pool or its keys have one, and KeyBreaker if its keys do.
func (o Options) Breaker() bool    { return o.Spec.Flow.Breaker.Failures > 0 || o.KeyBreaker() }
func (o Options) KeyBreaker() bool { return o.Spec.Flow.PerKey.Breaker.Failures > 0 }

//poolgen:doc XPool.Shutdown
// It waits for an open breaker, but if a probe fails after the longest cooldown, all the
// tasks behind that breaker fail with its error.

//poolgen:doc XPool.ResumeKey
// [KeyBreaker] It also closes the key's breaker.
