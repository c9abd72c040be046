package poolimpl

import (
	"errors"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/hidden"
)

// Auto, as a number of workers in a Spec, is GOMAXPROCS when the pool is made.
const Auto = -1

// ErrNilHandler is what a constructor returns for a nil handler.
var ErrNilHandler = errors.New("the pool's handler is nil")

const maxArrayCapacity = 1 << 24

// Spec holds a pool's defaults, and what decides which options it can take.
type Spec struct {
	Name      string
	Core, Max int
	KeepAlive time.Duration
	Capacity  int // 0 for a synchronous queue

	CoreTimeout bool // core workers expire too
	Array       bool // the queue is allocated up front
	Keyed       bool // the queue has a line for each key
	OneSize     bool // core must equal max
	FixedSize   bool // Configure cannot change core or max
	Crash       bool // a panic is not recovered

	// The keys under schedule.
	StopOnFailure         bool // a failure ends a periodic task
	DelayedAfterShutdown  bool // tasks that are not yet due still run
	PeriodicAfterShutdown bool // periodic tasks go on

	Flow FlowLimits // nil unless it is a flow pool
}

// Retries reports whether the spec has the key retry.
func (s *Spec) Retries() bool { return s.Flow != nil && s.Flow.Retries() }

func (s *Spec) adapts() bool { return s.Flow != nil && s.Flow.Adapts() }

// Limits are the values that Configure can change.
type Limits struct {
	Flow                FlowLimits // nil unless it is a flow pool
	Core, Max, Capacity int
	KeepAlive           time.Duration
}

// FlowLimits is the limits that only a flow pool has. A value never changes.
type FlowLimits interface {
	// With returns the limits as request changes them, which are of no use after an error.
	With(request hidden.FlowRequest) (FlowLimits, error)
	// Retries reports whether the spec has the key retry.
	Retries() bool
	// Adapts reports whether it has workers.adaptive.
	Adapts() bool
}

// Policy is what a submission does when the pool is full.
type Policy uint8

const (
	// Block waits for room.
	Block Policy = iota
	// Abort returns pools.ErrRejected.
	Abort
	// Divert runs, drops or hands over a task, as the pool's spec says.
	Divert
	// Exceed queues the task beyond the limits. It takes the place of Block for the pool's own tasks.
	Exceed
)
