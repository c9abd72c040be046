// Package testpool has the pools of the operations tests, which are generated when those run.
package testpool
