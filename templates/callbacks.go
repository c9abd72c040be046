package templates

import (
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/poolimpl/flowpool"
)

// These two tables are the only declarations that may name many options. A field for which pick
// gives nil or false is left out.

// PurgesAtShutdown holds if Shutdown drops some of the tasks in a scheduled pool's heap.
func (o Options) PurgesAtShutdown() bool {
	return o.HeapScheduled() && (!o.DelayedDrains() || !o.PeriodicDrains())
}

// callbacks returns what the runtime calls in this pool.
func (p *XPool) callbacks() poolimpl.Callbacks[xPoolTask] {
	return poolimpl.Callbacks[xPoolTask]{
		Blocked:      seam.BlockedSubmitters(p),
		Balance:      p.balanceLocked,
		HandBack:     pick(opt.NotFlow(), p.handBackLocked, nil),
		QueueLen:     pick(opt.NotFlow(), p.queue.len, nil),
		Sweep:        pick(opt.NotFlow(), p.queue.sweep, nil),
		Shrink:       pick(opt.ForkJoin(), p.queue.shrink, nil),
		StartAwaited: pick(opt.StartsAwaited(), p.startAwaitedLocked, nil),
		OnConfigure:  pick(opt.Array(), p.resizeQueueLocked, nil),
		OnShutdown:   pick(opt.PurgesAtShutdown(), p.purgeLocked, nil),
		OnDrop:       pick(opt.DropHook(), p.onDrop, nil),
		OnTerminated: pick(opt.Terminated(), p.onTerminated, nil),
		HasErrorHook: pick(opt.ErrorHook(), true, false),
	}
}

// flowConfig returns the hooks and settings that the flow queue needs of this pool.
func (p *XPool) flowConfig() flowpool.Config[xPoolTask, xPoolKey, xPoolResult] {
	return flowpool.Config[xPoolTask, xPoolKey, xPoolResult]{
		SubmissionOf: p.submissionOf,
		Assign:       pick(opt.FlowStartsAwaited(), p.assignRunLocked, nil),
		Weigh:        pick(opt.Weight(), p.weigh, nil),
		OnReject:     pick(opt.Custom(), p.onReject, nil),
		OnRetry:      pick(opt.RetryHook(), p.onRetry, nil),
		OnError:      pick(opt.ErrorHook(), p.onFailure, nil),
		Before:       pick(opt.BeforeEach(), p.beforeEach, nil),
		After:        pick(opt.AfterEach(), p.afterEach, nil),
		Inspect:      pick(opt.Inspect(), true, false),
		Stopwatch:    pick(opt.Timings(), &p.stopwatch, nil),
	}
}
