// Package examplepool has the generated pool that the examples of package pools run on.
package examplepool

//go:generate go tool poolgen
