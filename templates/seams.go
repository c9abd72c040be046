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
// "Held" and "free" are said of the pool's lock. No function of the user's runs where it is held.
var seam struct {
	// The seven that carry the design.

	// Place gives a newcomer a worker or a slot, or reports that there is no room. Held; one body.
	Place func(p *XPool, job *xPoolJob) bool
	// Dispatch moves the queued task that starts next into job, if any may start now. A worker is
	// free for it. A kind takes a shortcut only where this would decide the same. Held; one body.
	Dispatch func(p *XPool, job *xPoolJob) bool
	// Idle is what a worker with nothing to take does. It reports whether the worker stays, and
	// only then is the lock still held. One body.
	Idle func(p *XPool, w *xPoolWorker) bool
	// Attempt surrounds one run. What must follow a panic or runtime.Goexit too is deferred. Free.
	Attempt func(p *XPool, w *xPoolWorker, run func())
	// Conclude decides whether a run was the task's last. If so it calls last, which finishes the
	// future and reports a failure. Free.
	Conclude func(p *XPool, w *xPoolWorker, last func())
	// Started and Finished count a job that a worker takes, and is done with. Held.
	Started, Finished func(p *XPool, w *xPoolWorker)

	// Making a pool.

	// LacksHandler makes the constructor fail.
	LacksHandler func(p *XPool) bool
	// Init prepares a new pool, whose limits are known.
	Init func(p *XPool)
	// BlockedSubmitters returns the pool's blocked submitters.
	BlockedSubmitters func(p *XPool) poolimpl.BlockedSubmitters

	// Admitting a task.

	// KeyOf gives a job its key. KeysOf does so up front for a batch, and KeyAt picks one of those. Free.
	KeyOf  func(p *XPool, task xPoolTask) xPoolKey
	KeysOf func(p *XPool, tasks []xPoolTask) []xPoolKey
	KeyAt  func(keys []xPoolKey, n int) xPoolKey
	// CheckJob returns the error for a job that no room could admit. Held or free.
	CheckJob func(job *xPoolJob) error
	// StampArrival precedes each try to place a job. Held or free.
	StampArrival func(p *XPool, job *xPoolJob)
	// MayOvertakeBlocked says that a job takes nothing which a blocked submitter waits for. Held.
	MayOvertakeBlocked func(p *XPool, job *xPoolJob) bool
	// MustQueue says that Append is all which Place would do. Held.
	MustQueue func(p *XPool, job *xPoolJob) bool
	Append    func(p *XPool, job *xPoolJob)
	// AppendBatch places as many as it cheaply can of the tasks that follow job in a batch. Held.
	AppendBatch func(p *XPool, job *xPoolJob, rest []xPoolTask) int
	// Policy is the spec's. HandleOverflow carries out one that neither blocks nor aborts, and releases the lock.
	Policy         func() poolimpl.Policy
	HandleOverflow func(ctx context.Context, p *XPool, job *xPoolJob) error

	// Keeping workers busy. All held.

	// AssignWork dismisses surplus workers, and gives the free ones what Dispatch yields.
	AssignWork func(p *XPool)
	// Unlock releases the lock, and sees to it that a worker is on its way for any task that is ready.
	Unlock func(p *XPool)
	// WorkerStarted is a new worker's first step.
	WorkerStarted func(p *XPool)
	// MayTakeNext says that a worker which has finished a job may ask Dispatch for another, and TookNext follows that.
	MayTakeNext func(p *XPool) bool
	TookNext    func(p *XPool, w *xPoolWorker)
	// NeedsStart keeps a worker from taking any job. RetryStart is then its turn to mend that instead of
	// idling, and reports whether it took it.
	NeedsStart, RetryStart func(p *XPool, w *xPoolWorker) bool
	// NeedsBalance says that the end of one job may let more than one other start. A kind that has
	// its own Forget answers for its blocked submitters too.
	NeedsBalance func(p *XPool) bool
	// Settle publishes the outcome of a job that has a future.
	Settle func(p *XPool, w *xPoolWorker, settle func())

	// Running a task. All free.

	// WorkerLifetime surrounds the life of a worker's goroutine, and RunInCaller a submitter's turn as a worker.
	WorkerLifetime, RunInCaller func(p *XPool, w *xPoolWorker, work func())
	// IsPeriodic says that the task may outlive this run, whose context is then PeriodicContext.
	IsPeriodic      func(f *XFuture) bool
	PeriodicContext func(f *XFuture) context.Context
	// Handle calls the handler, and leaves its outcome in w.
	Handle func(p *XPool, w *xPoolWorker, handle func())
	// RunMore may go on to further tasks. It does not if w is IsCaller, or if that WouldOvertake a
	// task which is ready; that is asked where the lock is held.
	RunMore       func(p *XPool, w *xPoolWorker)
	BetweenTasks  func(p *XPool, w *xPoolWorker) // stands in for the measureLayer of Attempt, between two of its tasks
	IsCaller      func(w *xPoolWorker) bool
	WouldOvertake func(p *XPool) bool
	// Recovered is given the value of a panic. Panicked follows if that has become the task's
	// error, and Failed follows any failure.
	Recovered func(w *xPoolWorker, value any)
	Panicked  func(w *xPoolWorker)
	Failed    func(p *XPool, w *xPoolWorker)
	// Describe tells the runtime what it needs to know of a failure, and readies w for its next job.
	Describe func(p *XPool, w *xPoolWorker, failure *poolimpl.Failure)
	// Report passes on a failure of which no caller will hear.
	Report func(p *XPool, w *xPoolWorker, log func())

	// Ending.

	// Get, Done and Cancel are those of a future. Free.
	Get    func(ctx context.Context, f *XFuture, get func() (xPoolResult, error)) (xPoolResult, error)
	Done   func(f *XFuture, done func() <-chan struct{}) <-chan struct{}
	Cancel func(f *XFuture, cancel func() bool) bool
	// WaitIdle is WaitIdle. Free.
	WaitIdle func(ctx context.Context, p *XPool, wait func() error) error
	// ReleaseAll makes Dispatch yield every task, for ShutdownNow. HandBack follows for each. Held.
	ReleaseAll func(p *XPool)
	HandBack   func(job *xPoolJob)

	// For a kind whose waiting tasks are in the runtime, with their futures and submitters. Its
	// bodies stand in for what the core does itself, and so for Place, Finished and Settle too.

	// Forget and ForgetAll admit tasks without futures, and Govern one with. Free.
	Forget    func(ctx context.Context, p *XPool, task xPoolTask, policy poolimpl.Policy, admit func() error) error
	ForgetAll func(ctx context.Context, p *XPool, tasks []xPoolTask, admit func() (int, error)) (int, error)
	Govern    func(ctx context.Context, p *XPool, task xPoolTask, f *XFuture, policy poolimpl.Policy, admit func() (*XFuture, error)) (*XFuture, error)
	// KeepsFutures says that a future may be looked at after it has settled, so Call cannot reuse it.
	KeepsFutures func() bool
	// AdmitBlocked admits the blocked submitters that AssignWork has made room for. Held.
	AdmitBlocked func(p *XPool, unblock func())
	// Turn runs w's job unless that was given up, and Bind gives the run its context. Free.
	Turn func(p *XPool, w *xPoolWorker, turn func())
	Bind func(w *xPoolWorker)
	// Return takes the lock for a worker that wants a job, and Account counts and settles its last.
	Return, Account func(p *XPool, w *xPoolWorker, own func())

	// What a fork/join pool leaves to the panic policy.

	// Unwind follows a panic with value or, if that is nil, runtime.Goexit, in the task that s runs.
	Unwind func(s *XScope, value any) *pools.PanicError
	// JoinRest joins the forks from base on.
	JoinRest func(s *XScope, base uint32) (*pools.PanicError, xPoolFailure)
	// A fork's panic, if there was one, goes to Repanic in Join, to FailRoot from a root, or else to ReportUnjoined.
	Repanic        func(panicked *pools.PanicError)
	FailRoot       func(w *xPoolWorker, panicked *pools.PanicError, otherwise func())
	ReportUnjoined func(s *XScope, panicked *pools.PanicError)
}

// A layer orders the bodies of a seam. These are named for Attempt, from the outside in.
type layer int

const (
	measureLayer layer = iota - 4 // sees all of the run
	outcomeLayer                  // sees the outcome, once the run's context has ended
	contextLayer                  // the core's, which gives the run its context
	startLayer                    // makes the worker fit to run tasks
	setupLayer                    // that of plug
	noticeLayer                   // the run is about to begin
	checkLayer                    // keeps the handler from a worker that is unfit
	handlerLayer                  // concerns the handler alone
)
