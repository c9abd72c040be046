// Package testpool holds the pool of poolprom's tests, which package withpools generates for each run.
package testpool
