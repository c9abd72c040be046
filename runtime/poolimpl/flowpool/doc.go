// Package flowpool joins the flow queue to a pool: to its lock and timer, its blocked submitters, its
// futures and its hooks. It owns a task from admission to outcome, and keeps the pool's counts of tasks.
//
// Only generated code should use it, as with package poolimpl.
package flowpool
