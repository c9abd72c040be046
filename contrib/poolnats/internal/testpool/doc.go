// Package testpool holds the pools of poolnats's tests, which package withpools generates for each run.
//
// Only tests may import it.
package testpool
