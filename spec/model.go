package spec

import (
	"math"
	"time"
)

// File is one spec, validated and with every default filled in.
type File struct {
	Path    string // as given to Parse
	Package Text
	Imports []Import
	Build   Text // a //go:build expression on one line
	Runtime Text // a clean path with slashes, relative to the spec's folder
	Header  string
	Pools   []*Pool // in the order written
}

// Text is a value with its place in the spec. The zero Text is an absent key.
type Text struct {
	Value string
	Pos   Pos
}

// IsSet reports whether the spec has the key.
func (t Text) IsSet() bool { return t.Value != "" }

// Import binds a qualifier of the spec's Go expressions to an import path.
type Import struct {
	Qualifier, Path Text
}

// Pool describes one pool. A preset has been resolved into the other fields.
type Pool struct {
	Key      Text // the name as written
	Names    Names
	Kind     Kind
	Doc      string
	Task     Text
	Result   Text
	Handler  Text
	Workers  Workers
	Queue    Queue
	Policy   Policy
	Timeout  Timeout
	Crash    bool // panic: crash
	Hooks    Hooks
	Timings  bool
	Inspect  bool
	Schedule Schedule
	Flow     Flow
}

// Names are the identifiers and the file that a pool's name gives.
type Names struct {
	Base        string // Resize, also for ResizePool; what Name() returns by default
	Pool        string // ResizePool
	Constructor string // NewResizePool
	Future      string // ResizeFuture
	Scope, Fork string // ResizeScope and ResizeFork, for a fork/join pool
	Prefix      string // resizePool, which starts every other package-level name
	File        string // resize_pool.gen.go
}

// Kind is the engine that runs a pool.
type Kind string

// The values of the key kind.
const (
	Executor  Kind = "executor"
	Scheduled Kind = "scheduled"
	ForkJoin  Kind = "forkjoin"
)

// Size is a number of workers or of queue slots, or Auto, or Unbounded.
type Size int64

const (
	// Auto is GOMAXPROCS when the pool is made.
	Auto Size = -1
	// Unbounded is no limit.
	Unbounded Size = math.MaxInt64
)

// Workers is the key workers.
type Workers struct {
	Core, Max    Size
	KeepAlive    time.Duration
	CoreTimeout  bool
	Eager        bool // grow: eager
	LockOSThread bool
	State        Text
	Start, Stop  Text
}

// Queue is the key queue. Its Kind is empty for a fork/join pool, and for a scheduled one that is not keyed.
type Queue struct {
	Kind     QueueKind
	Capacity Size // 0 for a synchronous queue
	By       Text // absent in a keyed or priority queue if the task is its own key
}

// QueueKind is how an executor holds the tasks that wait.
type QueueKind string

// The values of the key queue.kind.
const (
	Array       QueueKind = "array"
	Linked      QueueKind = "linked"
	Synchronous QueueKind = "synchronous"
	Priority    QueueKind = "priority"
	Keyed       QueueKind = "keyed"
)

// Policy is what a full pool does with a new task.
type Policy string

// The values of the key policy.
const (
	Block         Policy = "block"
	Abort         Policy = "abort"
	CallerRuns    Policy = "caller-runs"
	Discard       Policy = "discard"
	DiscardOldest Policy = "discard-oldest"
	Custom        Policy = "custom"
)

// Timeout is the key timeout. The zero Timeout is an absent key.
type Timeout struct {
	Value time.Duration
	Pos   Pos
}

// Hooks is the key hooks.
type Hooks struct {
	Before, After, Error, Drop, Reject, Retry, Terminated Text
}

// Schedule is the key schedule. Its zero value holds the defaults.
type Schedule struct {
	CatchUp               bool // missed: catch-up
	StopOnFailure         bool // on_failure: stop
	DelayedAfterShutdown  bool // delayed_after_shutdown: run
	PeriodicAfterShutdown bool // periodic_after_shutdown: run
}
