package emit

import (
	"slices"

	"github.com/poolgen/poolgen/gen/internal/resolve"
	"github.com/poolgen/poolgen/gen/internal/specialise"
	"github.com/poolgen/poolgen/spec"
)

// queueTypes has the templates' type for each kind of queue.
var queueTypes = map[spec.QueueKind]string{
	spec.Array:       "xPoolRing",
	spec.Linked:      "xPoolChain",
	spec.Synchronous: "xPoolNoQueue", // nothing is left that uses the queue
	spec.Priority:    "xPoolHeap",
	spec.Keyed:       "xPoolLanes",
}

// variant translates a pool into the templates' terms. keep has the engine's fields
// that the adapters use.
func variant(pool *resolve.Pool, keep []string) specialise.Variant {
	s := pool.Spec
	forkJoin := s.Kind == spec.ForkJoin
	taskContext := forkJoin || takesContext(pool.Handler, pool.Before, pool.After, pool.Error)
	v := specialise.Variant{Keep: keep, Options: map[string]bool{
		"optResult":   pool.Result != nil,
		"optReceiver": pool.Receiver != nil,
		"optPassed":   pool.Handler.Form == resolve.Passed,
		"optContext":  taskContext,
		"optRoot":     taskContext || takesContext(pool.Start),
		"optTimeout":  s.Timeout.Value > 0,
		"optTimings":  s.Timings,
		"optCrash":    s.Crash,

		"optScheduled":      s.Kind == spec.Scheduled,
		"optCatchUp":        s.Schedule.CatchUp,
		"optStopOnFailure":  s.Schedule.StopOnFailure,
		"optDelayedDrains":  s.Schedule.DelayedAfterShutdown,
		"optPeriodicDrains": s.Schedule.PeriodicAfterShutdown,

		"optForkJoin": forkJoin,
		"optFails":    pool.Handler.ReturnsError,

		"optCoreTimeout": s.Workers.CoreTimeout,
		"optEager":       s.Workers.Eager,
		"optLockThread":  s.Workers.LockOSThread,
		"optStart":       pool.Start != nil,
		"optStartFails":  pool.Start != nil && pool.Start.ReturnsError,
		"optStop":        pool.Stop != nil,
		"optStopFails":   pool.Stop != nil && pool.Stop.ReturnsError,

		"optQueue": s.Queue.Kind != spec.Synchronous,
		"optFifo":  s.Queue.Kind == spec.Array || s.Queue.Kind == spec.Linked,
		"optArray": s.Queue.Kind == spec.Array,
		"optKeyed": s.Queue.Kind == spec.Keyed,

		"optBlock":         s.Policy == spec.Block,
		"optAbort":         s.Policy == spec.Abort,
		"optCallerRuns":    s.Policy == spec.CallerRuns,
		"optDiscard":       s.Policy == spec.Discard,
		"optDiscardOldest": s.Policy == spec.DiscardOldest,
		"optCustom":        s.Policy == spec.Custom,

		"optBefore":     pool.Before != nil,
		"optAfter":      pool.After != nil,
		"optErrorHook":  pool.Error != nil,
		"optDrop":       pool.Drop != nil,
		"optTerminated": pool.Terminated != nil,
	}}
	queue, workerMask := s.Queue.Kind, "(1<<31 - 1)"
	switch s.Kind {
	case spec.Scheduled:
		queue = spec.Priority
	case spec.ForkJoin:
		queue, workerMask = spec.Linked, "xPoolMostWorkers"
		// Its workers are woken as they are recruited, which leaves unlock nothing to add.
		v.Replace = []string{"p.unlock()", "p.mu.Unlock()"}
	}
	v.Replace = append(v.Replace, "xPoolQueue", queueTypes[queue], "xPoolWorkerMask", workerMask)
	if !v.Options["optReceiver"] {
		v.Absent = append(v.Absent, "xPoolReceiver")
	}
	if !v.Options["optPassed"] {
		v.Absent = append(v.Absent, "xPoolHandler")
	}
	return v
}

func takesContext(funcs ...*resolve.Func) bool {
	return slices.ContainsFunc(funcs, func(f *resolve.Func) bool { return f != nil && f.TakesContext })
}
