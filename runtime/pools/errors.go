package pools

import (
	"errors"
	"fmt"
)

var (
	// ErrRejected means that the pool was full.
	ErrRejected = errors.New("pool is full")
	// ErrShutdown means that the pool was shut down before the task could
	// run. It is also the cause of a context that ShutdownNow cancels.
	ErrShutdown = errors.New("pool is shut down")
	// ErrDiscarded means that the policy of a full pool gave the task up.
	ErrDiscarded = errors.New("task was discarded")
	// ErrExpired means that the task was dropped, since it had waited for queue.max_wait without starting.
	ErrExpired = errors.New("task waited too long")
	// ErrCoalesced is what the drop hook gets for a task that merged into another.
	ErrCoalesced = errors.New("task was merged into another")
	// ErrTooHeavy is wrapped by the error for a task whose weight is negative, or above the
	// pool's limit by itself. Such a task is refused at once under any policy, and counts as Rejected.
	// A bulk call gives the error as that task's. Unlike after ErrRejected, trying again cannot help.
	ErrTooHeavy = errors.New("task is too heavy")
	// ErrDeadlock is the immediate answer to a task's call of its own pool that could never return:
	//
	//   - WaitIdle, AwaitPause, AwaitTermination and Drain, which then have no effect;
	//   - Shutdown and Close, which still begin the shutdown;
	//   - Get or a group's Wait for the calling task itself, which has no effect;
	//   - a wait for a task of the caller's key, if that key runs one task at a time. Get leaves
	//     the task queued, and any other call withdraws it with this error.
	ErrDeadlock = errors.New("task would wait for its own pool for ever")
	// ErrGoexit means that the task called runtime.Goexit, as t.Fatal does. The pool keeps its size,
	// and the worker stops its state and starts another. An exit in a fork ends the tasks that join it,
	// and fails the root. One in the before hook of a batch fails the whole batch.
	ErrGoexit = errors.New("task called runtime.Goexit")
)

// PanicError is the failure of a task that panicked, in its handler or in the hook before or after.
// A panic in any other hook is logged.
//
// Under panic: crash, each of these ends the process instead, except in a task that caller-runs runs in
// its submitter. That panic reaches the submitter. If it is recovered there, the task is neither reported
// nor returned by Drain.
//
// In a fork/join pool:
//
//   - A fork's panic comes out of Join as a *PanicError with the original stack, and out of Both either so or
//     as it is. Unless a joiner recovers it, it is reported once and fails the root. Under panic: crash it
//     cannot be recovered.
//   - A fork's panic that no Join gets, because its task has another failure, goes to the error hook or else the
//     log. If it is only logged and the root succeeds, the root counts once as failed in the error of Close.
//   - A panic that a deferred Join replaces with its fork's is reported too, and so is one during
//     runtime.Goexit. If the replaced panic was the task's own, the report has its stack but not its value,
//     which Go does not keep.
type PanicError struct {
	Value any    // what was passed to panic
	Stack []byte // of the goroutine, as it panicked
}

func (e *PanicError) Error() string { return fmt.Sprintf("panic: %v", e.Value) }

// Unwrap returns Value if that is an error.
func (e *PanicError) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}

// TaskError is the failure of one task of a bulk call.
type TaskError struct {
	Index int // of the task in the call's input
	Err   error
}

func (e *TaskError) Error() string { return fmt.Sprintf("task %d: %v", e.Index, e.Err) }

// Unwrap returns Err.
func (e *TaskError) Unwrap() error { return e.Err }

// IncompleteError is what a pool's Close returns if accepted tasks failed or were dropped, and
// none of your code has been told: not by a hook, a future's Get, or a call that returned the error.
//
// Failed counts:
//
//   - a task of Execute that failed, also under caller-runs or after ShutdownNow;
//   - a task that failed behind a future or in a group, unless Get or Wait has returned the error or is waiting for it;
//   - each failed run of a periodic task, unless the task ended with it and Get returned that;
//   - a task that had failed when the loop over its Stream broke.
//
// Dropped counts:
//
//   - a task that never started because its ctx ended, unless Get or Wait has returned the error or is waiting for it;
//   - a task that was not yet due at a shutdown, unless Get has returned the error;
//   - a task that a Stream had taken but not started when its loop broke.
//
// These never count:
//
//   - a task that the error hook or the drop hook got;
//   - a submission that was refused, and an outcome that Call or a bulk call returned;
//   - a task that you cancelled, or that ShutdownNow or Drain returned;
//   - the other tasks of a group, an InvokeAny or a Map that ended early;
//   - a periodic task that a shutdown ended, and a task that merged into another;
//   - a task that discard, discard-oldest or queue.max_wait shed.
//
// A task counts once, however many attempts or futures it had. Each call of Close counts anew, so reading
// a future afterwards takes its task out of the next call's error.
type IncompleteError struct {
	Failed, Dropped uint64
	First           error // of the earliest of those tasks
}

func (e *IncompleteError) Error() string {
	return fmt.Sprintf("pool left work undone: %d failed and %d dropped, the first with: %v", e.Failed, e.Dropped, e.First)
}

// Unwrap returns First.
func (e *IncompleteError) Unwrap() error { return e.First }
