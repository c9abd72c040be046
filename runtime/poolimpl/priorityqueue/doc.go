// Package priorityqueue compares priorities that have their own method Compare, and keeps a panic in
// that from spoiling the queue. Of a pool it touches only the lock and the log.
//
// Only generated code should use it, as with package poolimpl.
package priorityqueue
