// Package poolimpl is the core that every generated pool shares. It owns:
//
//   - the pool's lock, counters and limits (base.go, mutex.go, stats.go, spec.go);
//   - the run state, from Running to Terminated (lifecycle.go, shutdown.go, drain.go);
//   - the workers' goroutines, and parking the idle ones (workers.go, parking.go, idle_workers.go);
//   - futures and the contexts of tasks (future.go, call.go, context*.go);
//   - the submitters that wait for room (blocked.go);
//   - tasks that no worker runs (cancel.go, drop.go, reject.go);
//   - who hears of a task that did not succeed (outcome.go, losses.go, reporter.go).
//
// It never touches a queue or calls a handler. Those belong to the generated pool, which the core
// reaches only through [Callbacks]. What only some pools need is in the packages below this one.
// They import the core, which knows them only by the interfaces and callbacks that it declares.
//
// A method that "runs under the lock" needs its caller to hold the pool's lock. One whose name ends
// in AndUnlock needs that too, and releases it. A hold, taken under the lock and given up with
// [Lifecycle.ReleaseHold], keeps the pool from terminating while work goes on without the lock.
//
// Only generated code should use this package. Its API changes with the generator, so pools
// are generated again on an upgrade; see [Version4].
package poolimpl
