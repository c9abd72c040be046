//poolgen:if HeapScheduled

package templates

import "github.com/poolgen/poolgen/runtime/poolimpl"

var _ = plug(Options.HeapScheduled, &seam.Cancel, func(f *XFuture, cancel func() bool) bool {
	if f.core.Origin != poolimpl.Scheduled {
		return cancel()
	}
	p := f.pool
	if !p.base.TryLock() { // This is Lock, written out to save a call.
		p.base.LockContended()
	}
	if f.series != nil {
		if f.core.Phase != poolimpl.Queued {
			defer p.base.Unlock()
			return f.series.Cancel(&p.base.Lifecycle)
		}
		f.endSeriesLocked()
	}
	if !opt.DropHook() && f.core.Phase == poolimpl.Queued && p.mayLeaveTombstoneLocked() {
		// This is what CancelAndUnlock would do then, without the calls. A waiting future is seldom in the
		// cache, and only on a way this short can the processor fetch the caller's next one meanwhile.
		var none xPoolTask
		f.queuedTask = none
		if opt.Context() {
			f.ctx = poolimpl.Context{}
		}
		f.core.Withdraw()
		p.base.Queued--
		p.base.Dropped++
		f.core.FailCancelled()
		p.base.Unlock()
		return true
	}
	return p.base.CancelAndUnlock(&f.core, &f.queuedTask, pick(opt.Context(), &f.ctx, nil))
})

// mayLeaveTombstoneLocked reports whether a queued task can become a tombstone with nothing else to do:
// no submitter waits for its slot, and the tasks that remain outnumber the tombstones.
func (p *XPool) mayLeaveTombstoneLocked() bool {
	remaining := p.base.Queued - 1
	return p.blocked.Len() == 0 && p.queue.len() < 2*remaining
}
