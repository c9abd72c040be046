// Package templates holds the engines that poolgen emits, as ordinary Go.
//
// The package compiles and runs in every variant: the options are methods, the seams are
// function values, and the user's types and functions have stand-ins. The specialiser turns it
// into one pool by these rules, and names the line of a template that breaks one.
//
// Files:
//
//   - pool, submit, bulk, future, lifecycle, balance, worker, run and ring are the core. It knows only the
//     options that shape the handler's signature (Result, Context and Receiver), and Stream.
//   - seams has the points where the core leaves something open. A task passes Place, Dispatch, Started,
//     Attempt, Conclude, Finished and Settle, in that order. Most features also need Init or AssignWork.
//   - flow_* have submitting and the worker's loop for a flow pool, and job_* for every other.
//   - Each kind_* is one kind of pool, which owns placing, dispatching and idling. scheduled_* and
//     forkjoin_* add their API.
//   - Each queue_* is one data structure: a type with the methods of queue in standins.go, and a bind of it.
//     Every pool needs one for the tasks that its own tasks submit, so a synchronous pool's has capacity 0.
//   - Each with_* is one optional feature.
//
// A generated file has every public method with its comment. It calls methods of the runtime, touches only
// the hot counters and a future's own fields, and hands over its callbacks in one literal.
//
// Options:
//
//   - An option is declared in the file that it belongs to. A test holds every function to three options,
//     and the core to its own.
//   - An option is a method of [Options]. A condition on opt.X() is folded, and the branches not
//     taken are cut with the comments above them. Write if/else rather than an early return, and
//     put an option before any operand that calls a function.
//   - "//poolgen:if COND" makes a declaration or, above the package clause, a file depend on
//     options. So does "// [COND]" for a line of a comment.
//   - A comment that opens with "//poolgen:doc Type.Name" is added to that of a method or field.
//
// Seams:
//
//   - A call of a seam is replaced by the bodies that are plugged into it; seams.go says how.
//     Its arguments are variables that are named as the bodies' parameters, which no body assigns,
//     or else constants of another package or calls of seams without parameters.
//   - A body may defer or return only where nothing follows it in the function that it lands in.
//     It never calls recover, and declares no name that this function has.
//
// What is left:
//
//   - An unexported declaration that nothing uses is cut. So is a field or variable that nothing
//     reads, with the writes to it. An operand that has effects always stays.
//   - A field of a literal for which pick gives nil or false is left out.
//   - An exported function loses the parameters and results whose types the pool lacks.
//   - The fields of an embedded part (parts.go) become those of the struct around it.
//   - The X and xPool that begin every package-level name become the pool's own.
//   - An unexported field or method gets an underscore if a method of the user's has its name.
//
// The package may import the runtime and spec. Only gen imports it, for its source and its options.
//
// A user's package may declare min, max, cap, clear, close, copy or new, so the engines do without those.
package templates

import "embed"

// Files holds the source of this package.
//
//go:embed *.go
var Files embed.FS

// Order matches the files that are emitted, as they appear in a pool: what users call, and
// then how it works.
var Order = []string{
	"pool.go", "submit.go", "flow_submit.go", "scheduled_api.go", "bulk.go", "future.go", "forkjoin_api.go", "with_pause.go", "with_per_key.go",
	"with_inspect.go", "lifecycle.go",
	"callbacks.go", "job_submit.go", "kind_*.go", "scheduled_*.go", "parking.go", "balance.go", "queue.go",
	"worker.go", "job_worker.go", "flow_worker.go", "run.go",
	"with_*.go", "forkjoin_*.go", "ring.go", "queue_*.go",
}
