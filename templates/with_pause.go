//poolgen:if Pause

package templates

import (
	"context"
	"time"
)

// Pause holds under pause: true.
func (o Options) Pause() bool { return o.Spec.Flow.Pause }

//poolgen:doc XPool.Shutdown
// [FlowKeyed] It lifts Pause for good, but not the pause of a key.
// [!FlowKeyed] It lifts Pause for good.

// Pause keeps tasks from being given a worker until Resume. Those that have one go on,
// and the pool still accepts more. Pauses do not nest, and a handler may call it.
func (p *XPool) Pause() { p.flow.Pause() }

// Resume undoes Pause.
func (p *XPool) Resume() { p.flow.Resume() }

// AwaitPause waits until no task has a worker, or ctx ends.
func (p *XPool) AwaitPause(ctx context.Context) error { return p.flow.AwaitPause(ctx) }

// PauseKey is Pause for one key, whether or not it has tasks, and for d. Of two
// pauses, the later end stands.
//
//poolgen:if FlowKeyed
func (p *XPool) PauseKey(key xPoolKey, d time.Duration) { p.flow.PauseKey(key, d) }

// ResumeKey ends the pause of a key
// [Retry] and the back-offs of its tasks at once. A run that is under way will not back off either.
// [!Retry] at once.
//
//poolgen:if FlowKeyed
func (p *XPool) ResumeKey(key xPoolKey) { p.flow.ResumeKey(key) }
