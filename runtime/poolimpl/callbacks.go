package poolimpl

import (
	"sync/atomic"

	"github.com/poolgen/poolgen/runtime/poolimpl/integration"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Callbacks is what the core calls in a generated pool. Only the first two are always set. OnDrop and
// OnTerminated run without the lock, and the rest under it.
type Callbacks[T any] struct {
	// Blocked is the submitters that wait for room.
	Blocked BlockedSubmitters
	// Balance restores the pool's invariants, and ends by calling CheckIdleAndTerminate.
	Balance func()

	// HandBack empties the queue, in the order in which its tasks would have run.
	HandBack func(take func(Job[T]))
	// QueueLen counts what the queue holds, with the tombstones of cancelled tasks.
	QueueLen func() int
	// Sweep removes those tombstones.
	Sweep func()
	// Shrink follows Sweep, in a queue that does not shrink by itself.
	Shrink func()
	// StartAwaited gives the queued task of a future a worker if it may start now, and reports whether it
	// did. Its job stays in the queue as a tombstone. It is nil in a pool with keys.
	StartAwaited func(future Canceler) bool
	// OnConfigure follows a change of the limits.
	OnConfigure func()
	// OnShutdown comes just before the pool leaves Running for Shutdown.
	OnShutdown func()

	// OnDrop and OnTerminated are the user's hooks.
	OnDrop       func(T, error)
	OnTerminated func()
	// HasErrorHook says that the pool gives failures to a hook, and not to the log.
	HasErrorHook bool
}

// Init applies a constructor's options to spec. ctl holds the pool's run state in its high
// bits, and its number of workers in the low bits.
func (b *Base[T]) Init(spec *Spec, opts []pools.Option, ctl *atomic.Uint64, callbacks Callbacks[T]) (err error) {
	b.spec = spec
	b.ctl = ctl
	b.wakeThenUnlock = b.Unlock
	b.blocked = callbacks.Blocked
	b.balance = callbacks.Balance
	b.handBack = callbacks.HandBack
	b.queueLen = callbacks.QueueLen
	b.sweepQueue = callbacks.Sweep
	b.shrinkQueue = callbacks.Shrink
	b.onConfigure = callbacks.OnConfigure
	b.onShutdown = callbacks.OnShutdown
	b.onDrop = callbacks.OnDrop
	b.onTerminated = callbacks.OnTerminated
	b.hasErrorHook = callbacks.HasErrorHook
	if start := callbacks.StartAwaited; start != nil {
		b.loans.startAwaited = func(task AwaitedTask) *Promise {
			if b.startQueuedJob(task, start) {
				return task.Promise
			}
			return nil
		}
	}
	if own, ok := b.blocked.(interface{ Attach(*Lifecycle) }); ok {
		own.Attach(&b.Lifecycle)
	}
	b.Mutex.Init()
	b.Root.Init()
	b.losses = &losses{}
	b.Limits, b.report, err = spec.New(opts)
	return err
}

// FlowCallbacks is what the core calls in a flow pool. The first three stand in for those of Callbacks.
type FlowCallbacks[T any] struct {
	HandBack                func(take func(Job[T]))
	OnConfigure, OnShutdown func()
	// HasDueTasks reports whether any queued task is not delayed. WaitIdle waits for those too.
	HasDueTasks func() bool
	// StartAwaited returns the task that takes a place which is lent to the given one, or nil if none can
	// yet. It gives that a worker unless it has one. It is nil in a pool with keys or batches.
	StartAwaited func(AwaitedTask) *Promise
	// JoinsRuns says that a new task may merge with an active one.
	JoinsRuns bool
	// Batcher is nil unless the handler takes batches.
	Batcher Batcher
	// ShareRate is nil unless the spec has rate or weight.rate. It runs without the lock.
	ShareRate func() integration.RateShare
}

// InitFlow follows Init in a flow pool.
func (b *Base[T]) InitFlow(callbacks FlowCallbacks[T]) {
	b.handBack = callbacks.HandBack
	b.onConfigure = callbacks.OnConfigure
	b.onShutdown = callbacks.OnShutdown
	b.hasDueTasks = callbacks.HasDueTasks
	b.loans.startAwaited = callbacks.StartAwaited
	b.joinsRuns = callbacks.JoinsRuns
	b.batcher = callbacks.Batcher
	b.shareRate = callbacks.ShareRate
}
