// Package flowqueue is the queue of a flow pool, which alone decides which task is admitted and
// which starts next. It owns the waiting tasks, the blocked ones, and the counts and token buckets
// that the limits apply to. It touches nothing of the pool.
//
// It has no lock, goroutine or timer. Its owner tells it the time with Advance, calls Pop and
// Unblock after every change until both fail, and comes back at NextDue.
//
// An admitted task is waiting until Pop yields it, and active from then on. A waiting task is
// ready (due now), delayed (not yet due for its first run) or backing off (not yet due for a
// retry). A slot is one unit of the capacity. A blocked task is one that has not been admitted.
//
// Each key has a KeyQueue, and a pool without keys has a single one. After any change to a
// KeyQueue, reindex puts it in the sorted sets that its state calls for, so no step has to scan
// the tasks or the keys. Tasks that come in a row may share one entry, which is called a bundle.
//
// A new reason to wait gets a field in Rules. If it holds back one key, it goes in earliestStart, and
// whatever changes it calls reindex. If it holds back the whole pool, it goes in poolStartTime, and if time
// lifts it, in NextDue too. Add it to the naive model of the tests in the same change.
package flowqueue
