// Package testpool holds the generated pool of poolprom's tests.
package testpool

//go:generate go tool poolgen
