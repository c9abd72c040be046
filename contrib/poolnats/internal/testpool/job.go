// Package testpool holds the pools of poolnats's tests, which package withpools generates for each run.
package testpool

// Job is the task of every pool here.
type Job struct {
	ID  int
	Key string `json:",omitempty"`
}
