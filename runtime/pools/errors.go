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
	// pool's limit by itself. Unlike after ErrRejected, trying again cannot help.
	ErrTooHeavy = errors.New("task is too heavy")
	// ErrDeadlock means that a task made a call of its own pool that could never return, such as
	// WaitIdle, or a wait for a task that needs the key which the caller has.
	ErrDeadlock = errors.New("task would wait for its own pool for ever")
	// ErrGoexit means that the task called runtime.Goexit, as t.Fatal does.
	ErrGoexit = errors.New("task called runtime.Goexit")
)

// PanicError is the failure of a task that panicked.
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
type IncompleteError struct {
	Failed, Dropped uint64
	First           error // of the earliest of those tasks
}

func (e *IncompleteError) Error() string {
	return fmt.Sprintf("pool left work undone: %d failed and %d dropped, the first with: %v", e.Failed, e.Dropped, e.First)
}

// Unwrap returns First.
func (e *IncompleteError) Unwrap() error { return e.First }
