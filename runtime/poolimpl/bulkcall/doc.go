// Package bulkcall runs the calls that submit many tasks: InvokeAll, InvokeAny, the Maps, Stream and
// groups. It reaches a pool through the function that admits a task, and through the futures of its tasks.
//
// Only generated code should use it, as with package poolimpl.
package bulkcall
