// Poolnats shows a queue's backlog and dead letters, and replays or deletes those. It needs no task
// type, and never creates a queue. Run "poolnats -h" for the usage.
//
// The command owns its flags, its connection and its output. It reaches a queue only through
// package admin.
package main
