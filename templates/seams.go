package templates

import (
	"context"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// seam has the places where the core leaves something to a kind of pool or a feature. The
// type of a seam says what becomes of the bodies that are plugged into it:
//
//   - If its last parameter is a function, they nest, lowest layer outermost. Each calls that
//     function to go on, or stands in for it by not doing so.
//   - Otherwise, without a result, they run in turn, lowest layer first.
//   - With a bool, any may say yes; none says no. Where there are several, each is one expression.
//   - With other results there is one body, or else nothing may need them.
//
// Each seam is marked "Locked" or "Unlocked", for whether the pool's lock is held when it is
// called. No function of the user's runs while the lock is held.
var seam struct {
	// Making a pool.

	// LacksHandler reports whether the constructor must fail for want of a handler.
	LacksHandler func(p *XPool) bool
	// Init prepares a new pool, whose limits are known.
	Init func(p *XPool)
	// BlockedSubmitters returns the submitters that wait for room.
	BlockedSubmitters func(p *XPool) poolimpl.BlockedSubmitters

	// Submitting a task. Each of the first three has one body in job_submit.go, and another for
	// flow pools in flow_submit.go. All are unlocked.

	// Execute admits a task that has no future.
	Execute func(ctx context.Context, p *XPool, task xPoolTask, policy poolimpl.Policy) error
	// ExecuteBatch admits such tasks until one is refused, and returns how many it admitted.
	ExecuteBatch func(ctx context.Context, p *XPool, tasks []xPoolTask) (int, error)
	// Submit admits a task whose outcome goes to f.
	Submit func(ctx context.Context, p *XPool, task xPoolTask, f *XFuture, policy poolimpl.Policy) (*XFuture, error)
	// Policy returns what the spec says to do when the pool is full.
	Policy func() poolimpl.Policy
	// KeepsFutures reports whether the pool may read a future after it has settled, so that Call cannot reuse it.
	KeepsFutures func() bool

	// Admitting a job. A flow pool leaves all this to the runtime.

	// KeyOf returns the key or priority of a task. Unlocked.
	KeyOf func(p *XPool, task xPoolTask) xPoolKey
	// KeysOf returns those of a batch up front, and KeyAt picks one of them. KeysOf is unlocked.
	KeysOf func(p *XPool, tasks []xPoolTask) []xPoolKey
	KeyAt  func(keys []xPoolKey, i int) xPoolKey
	// CheckJob returns the error for a job that must be refused even if there is room. Locked or not.
	CheckJob func(job *xPoolJob) error
	// StampArrival notes the time before each attempt to place a job. Locked or not.
	StampArrival func(p *XPool, job *xPoolJob)
	// MustQueue reports whether Place would only queue the job, which Append then does faster. Locked.
	MustQueue func(p *XPool, job *xPoolJob) bool
	Append    func(p *XPool, job *xPoolJob)
	// MayOvertakeBlocked reports whether a job needs nothing that a blocked submitter waits for. Locked.
	MayOvertakeBlocked func(p *XPool, job *xPoolJob) bool
	// Place gives a new job a worker or a slot in the queue, and reports whether there was room. Locked; one body.
	Place func(p *XPool, job *xPoolJob) bool
	// AppendBatch queues as many as it cheaply can of the tasks that follow job in a batch, and
	// returns how many. Locked.
	AppendBatch func(p *XPool, job *xPoolJob, rest []xPoolTask) int
	// IsDelayed reports whether a new job is periodic or not yet due, so that Close refuses it.
	IsDelayed func(job *xPoolJob) bool
	// BeforeExceeding prepares a job that is queued beyond the capacity, and so bypasses Place. Locked.
	BeforeExceeding func(p *XPool, job *xPoolJob)
	// HandleOverflow applies a policy that neither blocks nor aborts. Locked, and it releases the lock.
	HandleOverflow func(ctx context.Context, p *XPool, job *xPoolJob) error

	// Giving tasks to workers. All are locked.

	// Dispatch moves the queued task that starts next into job, if any may start now. The caller has
	// a worker for it. A fast path may bypass Dispatch only where it would decide the same. One body.
	Dispatch func(p *XPool, job *xPoolJob) bool
	// Enqueued copies into its future what else is needed of a queued job to start it out of turn.
	// Restore copies that back.
	Enqueued, Restore func(job *xPoolJob)
	// MustWait reports whether a queued job must not start yet, even in a lent place. It may set a timer.
	MustWait func(p *XPool, job *xPoolJob) bool
	// AssignStandIn makes a job active in a lent place, and finds it a worker.
	AssignStandIn func(p *XPool, job *xPoolJob)
	// AssignWork dismisses surplus workers, and gives the free ones what Dispatch yields.
	AssignWork func(p *XPool)
	// AdmitBlocked admits the blocked submitters that AssignWork has made room for.
	AdmitBlocked func(p *XPool)
	// Unlock releases the lock, and makes sure that a worker is on its way for any task that is ready.
	Unlock func(p *XPool)

	// A worker's loop.

	// InitWorker prepares a new worker. Locked.
	InitWorker func(p *XPool, w *xPoolWorker)
	// WorkerLifetime surrounds the life of a worker's goroutine. Unlocked.
	WorkerLifetime func(p *XPool, w *xPoolWorker, work func())
	// RunInCaller surrounds a run on the submitter's goroutine, under policy: caller-runs. Unlocked.
	RunInCaller func(p *XPool, w *xPoolWorker, work func())
	// Work takes and runs tasks until the worker is dismissed. It has one body in job_worker.go,
	// and another for flow pools in flow_worker.go. Unlocked.
	Work func(p *XPool, w *xPoolWorker)
	// Next takes the lock and finishes the worker's last job. It then gives the worker a queued task
	// and releases the lock, or else calls takeReady. It has a body in each of the same two files.
	Next func(p *XPool, w *xPoolWorker, takeReady func() bool) bool
	// WorkerStarted counts a new worker, before that looks for its first job. Locked.
	WorkerStarted func(p *XPool)
	// NeedsStart reports whether a worker must leave tasks to others, since workers.start has failed for it. Locked.
	NeedsStart func(p *XPool, w *xPoolWorker) bool
	// RetryStart lets such a worker try again rather than idle, and reports whether it did. Locked.
	RetryStart func(p *XPool, w *xPoolWorker) bool
	// Idle waits for work, and reports whether the worker stays. Locked, and the lock is still held
	// afterwards only if the worker stays. One body.
	Idle func(p *XPool, w *xPoolWorker) bool
	// Started counts a job that a worker takes, and Finished one that it is done with. Locked.
	Started, Finished func(p *XPool, w *xPoolWorker)
	// Settle publishes the outcome of a job that has a future. Locked.
	Settle func(p *XPool, w *xPoolWorker, settle func())
	// MayTakeNext reports whether a worker that has finished a job may ask Dispatch for another. Locked.
	MayTakeNext func(p *XPool) bool
	// TookNext follows if Dispatch has then yielded one. Locked.
	TookNext func(p *XPool, w *xPoolWorker)
	// NeedsBalance reports whether the end of one job may let more than one other start. Locked.
	NeedsBalance func(p *XPool) bool

	// Running a task. All are unlocked, except WouldOvertake.

	// Attempt surrounds one run. A body defers what must also follow a panic or runtime.Goexit.
	Attempt func(p *XPool, w *xPoolWorker, run func())
	// IsPeriodic reports whether the task may outlive this run. PeriodicContext is then the run's context.
	IsPeriodic      func(f *XFuture) bool
	PeriodicContext func(f *XFuture) context.Context
	// Handle calls the handler, and leaves its outcome in w.
	Handle func(p *XPool, w *xPoolWorker, handle func())
	// RunMore is a fast path, which may run further queued tasks within the same Attempt.
	RunMore func(p *XPool, w *xPoolWorker)
	// BetweenTasks does for each task of RunMore what the measureLayer of Attempt does for a run.
	BetweenTasks func(p *XPool, w *xPoolWorker)
	// IsCaller reports whether w is a submitter that runs its own task, and so must run no other.
	IsCaller func(w *xPoolWorker) bool
	// WouldOvertake reports whether a queued task would start before one that is ready.
	WouldOvertake func(p *XPool) bool

	// The outcome of a run. All are unlocked.

	// Recovered is given the value of a panic, and applies the panic policy.
	Recovered func(w *xPoolWorker, value any)
	// Panicked follows if the panic has become the task's error.
	Panicked func(w *xPoolWorker)
	// Conclude decides whether the run's outcome is to be recorded, and if so calls record.
	Conclude func(p *XPool, w *xPoolWorker, record func())
	// RecordOutcome passes the outcome to the future or, in a flow pool, to the runtime. One body.
	RecordOutcome func(p *XPool, w *xPoolWorker)
	// Describe tells the runtime what it needs to know of a failure, and resets w for its next job.
	Describe func(p *XPool, w *xPoolWorker, failure *poolimpl.Failure)
	// Report passes on a failure of which no caller will hear.
	Report func(p *XPool, w *xPoolWorker, log func())

	// Waiting, cancelling and stopping.

	// Get, Done and Cancel surround the future's methods of those names, and WaitIdle the pool's. Unlocked.
	Get      func(ctx context.Context, f *XFuture, get func() (xPoolResult, error)) (xPoolResult, error)
	Done     func(f *XFuture, done func() <-chan struct{}) <-chan struct{}
	Cancel   func(f *XFuture, cancel func() bool) bool
	WaitIdle func(ctx context.Context, p *XPool, wait func() error) error
	// ReleaseAll makes Dispatch yield every queued task, for ShutdownNow. Locked.
	ReleaseAll func(p *XPool)
	// HandBack follows for each of those tasks. Locked.
	HandBack func(job *xPoolJob)

	// What a fork/join pool leaves to the panic policy.

	// Unwind follows a panic with value or, if that is nil, runtime.Goexit, in the task that s runs.
	Unwind func(s *XScope, value any) *pools.PanicError
	// JoinRest joins the forks from index base on.
	JoinRest func(s *XScope, base uint32) (*pools.PanicError, xPoolFailure)
	// Repanic raises a fork's panic, if there was one, in the task that joins the fork.
	Repanic func(panicked *pools.PanicError)
	// FailRoot makes a root's panic its error, or calls otherwise if there was none.
	FailRoot func(w *xPoolWorker, panicked *pools.PanicError, otherwise func())
	// ReportUnjoined reports a fork's panic, if there was one, that no Join will see.
	ReportUnjoined func(s *XScope, panicked *pools.PanicError)
}

// A layer orders the bodies of a seam. These are named for Attempt, from the outside in.
type layer int

const (
	measureLayer layer = iota - 4 // sees all of the run
	outcomeLayer                  // sees the outcome, once the run's context has ended
	contextLayer                  // gives the run its context
	startLayer                    // calls workers.start if the worker still needs that
	setupLayer                    // the default, which plug uses
	noticeLayer                   // the run is about to begin
	checkLayer                    // skips the handler if workers.start has failed
	handlerLayer                  // concerns the handler alone
)
