// Package pooldebug serves a live page that shows what generated pools are doing, and says what is wrong with them.
//
//	page := pooldebug.New(fetch, store)
//	defer page.Close()
//	mux.Handle("/debug/pools/", page)
//
// The page has no access control, so put it behind yours. It only reads, and registers nothing by
// itself. The package imports only poolgen's runtime and the standard library.
//
// # What it shows
//
// The overview has each pool's state, its busy workers and their limit, its queue and its capacity, and
// its completed and failed tasks a second, with a chart of the last minute. A pool's own page has its
// diagnoses, its counts, and these charts of the last 15 minutes:
//
//   - Tasks a second: completed, failed, rejected and dropped. The completed include the failed, and
//     the dropped leave out tasks that merged into another.
//   - Queue: the queued tasks, including those that are not yet due, and the blocked submitters.
//   - Workers: how many are alive and busy, and the limit. With batch, the busy ones are an estimate.
//   - Time waiting and time running, if the spec has timings: the median and the p99 of the tasks that
//     completed in the 10 s before each point, to within a factor of two.
//
// If the spec has inspect, the page also lists the ten tasks that have run longest, and the next ten.
// A task is shown only if it is a [log/slog.LogValuer], since any other may hold secrets. Its LogValue
// is called for a request, and may overlap its run, so it must read only what the handler does not change.
//
// # Diagnoses
//
// A diagnosis is inferred from one Stats a second, and goes away when its condition no longer holds. A pool
// may have several, and a terminated pool has none. The thresholds are fixed. Two terms are used below:
//
//   - A task is waiting if it is queued, due and not backing off, or if its submitter is blocked. So tasks
//     that are not yet due cause no diagnosis.
//   - A pool has a lasting backlog if it has been full, or has had a second's work queued, for 15 s. Two
//     samples may be exceptions. If tasks were running throughout, at least one run must have ended.
//
// Each diagnosis is listed with its kind, which is its name in the JSON:
//
//   - Stuck (stuck): tasks are running, and no run has ended for 30 s. In addition a task is waiting, the
//     pool is shutting down, or new tasks are rejected. With timings, the time must also be at least
//     twice the p90 of a run.
//   - Left paused (paused): Pause has been in force for 15 s.
//   - Breaker open (breaker): a breaker of the pool or of a key is open or probing.
//   - Failing (failing): in the last 15 s, at least 5 tasks failed for good, and they were at least 10% of
//     those that finished. It also appears if the last 3 tasks all failed, the latest within 5 minutes.
//   - Shedding (shedding): in at least 3 of the last 15 seconds, tasks were rejected, expired or were
//     dropped from a full queue, and they were at least 1% of those that came. It does not appear
//     during a shutdown.
//   - Storm of retries (retrying): in the last 15 s, at least 10 runs had to be retried, and they were at
//     least 25% of all runs. It also appears if at least 10 tasks are backing off, and they outnumber
//     the tasks that finished in those 15 s.
//   - Growing (growing): the number of tasks that are waiting or backing off has risen in each quarter of
//     the last 20 s. The whole rise must be at least 10 tasks, and at least a second's work. To rule out
//     chance, it must also be three times the square root of the tasks accepted plus those completed.
//   - Saturated (saturated): there is a lasting backlog, and the busy workers are at the limit. If an
//     adaptive pool is below its max, compare the time running with workers.adaptive.latency.
//   - Not growing past core (core): there is a lasting backlog, and every worker is busy, but there are
//     fewer workers than max.
//   - Held back by a rate or a key (rate): there is a lasting backlog although workers are free. The
//     pool must be full, or have at least 3 tasks waiting. It does not appear with an open breaker or
//     a storm of retries. Stats does not say which limit holds the tasks back.
//
// A paused pool is never called stuck, and a paused or stuck pool gets none of the last four. Tasks that may
// only be waiting for their batch to fill do not count as stuck, growing or held back.
//
// One task that hangs while others finish gets no diagnosis. Look for it at the top of the running tasks.
// It is not in the timings until it ends.
//
// # Requests
//
// The page ignores the path, and so works under any prefix. The query chooses what it shows:
//
//	no query      every pool, those in trouble first
//	?filter=text  the pools whose names contain the text, in any case
//	?pool=id      one pool, with its counts and tasks; 404 if there is none
//
// The Accept header chooses text/html or application/json. Any other client, such as curl, gets plain text.
// The assets are embedded, so the browser asks no other host. Names and tasks are shown only as text, under
// a strict content security policy.
//
// # JSON
//
// The overview is an object with "time" and a list "pools". Each pool has these fields:
//
//	id                   what ?pool= takes: the name, with a suffix such as -2 if that was taken
//	name, state, paused  what the pool reports
//	busy, limit          the busy workers and their limit, which is null if there is none
//	queued, capacity     the queued tasks and their limit, likewise
//	completedPerSecond   over the last 10 s
//	failedPerSecond      over the last 10 s
//	recent               the tasks completed in each second of up to a minute, the oldest first
//	diagnoses            each has kind, title, detail and remedy; only kind is meant for programs
//
// The answer to ?pool= is one such object, with "time" and these fields added:
//
//	facts   a label and a value for each count, as text
//	times   the times of the charts' points, in Unix milliseconds
//	charts  each has series, whose values match the times one for one; null is a gap
//	tasks   only with inspect: the lists running and next, whose items have the task
//	        as text, and the seconds that it has run or null
//
// # Cost
//
// Whether or not anybody looks, each pool costs one goroutine, one call of Stats a second, and a fixed
// amount of memory for its history. A request calls a pool only to list its tasks, for ?pool= with inspect.
// No lock is held while the page writes to a client, so a slow client holds up no pool.
package pooldebug
