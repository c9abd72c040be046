// Package testpool holds the pools of pooldebug's tests, which package withpools generates for each run.
package testpool
