// Package bulkcall runs the calls that submit many tasks: InvokeAll, InvokeAny, Map, MapUnordered,
// Stream and groups.
//
// It owns the state of each such call: the context that governs its tasks, which of them are
// outstanding, and the order in which their outcomes are returned. Map, MapUnordered and Stream
// share one loop, which is in window.go.
//
// It may touch a pool only through the function that admits a task, the futures that this returns,
// and the exported API of [poolimpl.Base]. It knows nothing of queues or workers.
//
// Only generated code should use it, as with package poolimpl.
package bulkcall
