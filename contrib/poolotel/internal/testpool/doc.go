// Package testpool holds the pools of poolotel's tests, which package withpools generates for each run.
package testpool
