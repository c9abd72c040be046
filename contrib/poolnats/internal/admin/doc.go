// Package admin gives the command poolnats a queue without its task type, which is no part of
// package poolnats's API.
//
// It only declares types. Package poolnats implements them, and only the command uses them.
package admin
