// Package testpool has the pools of the flow tests, which are generated when those run.
package testpool
