// Package flowpool joins the flow queue to a pool: to its lock and timer, its blocked submitters, its
// futures and its hooks. It owns a task from admission to outcome. The queue alone decides what
// starts next.
//
// A task goes through these steps:
//
//  1. Execute, Submit or Schedule admits it, merges it with a waiting task, or blocks (admit.go).
//  2. Take gives a worker a Run, which is one call of the handler for a task or a batch (run.go).
//  3. FinishAndLock decides whether to retry it, runs the hooks without the lock, and then queues it
//     again or settles its futures (outcome.go).
//
// A waiting task may also be cancelled (cancel.go), or removed by a shutdown (stop.go).
//
// Three shortcuts serve the common case (shortcuts.go). Tasks that Execute submits in a row for one key
// share an entry of the queue (bundle.go). While the workers are busy, a task merges or is queued after one
// lookup, and without reading the clock. A run that succeeds, and that nobody waits for, is only counted.
//
// Of a pool's poolimpl.Base, the package writes only the counts of tasks, under the pool's lock, and
// otherwise calls methods. It calls no handler or hook under that lock.
//
// Only generated code should use it, as with package poolimpl.
package flowpool
