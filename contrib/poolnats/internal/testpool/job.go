// Package testpool holds the generated pools of poolnats's tests.
package testpool

//go:generate go tool poolgen

// Job is the task of every pool here.
type Job struct {
	ID  int
	Key string `json:",omitempty"`
}
