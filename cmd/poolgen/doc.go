// Poolgen generates typed worker pools from a YAML spec.
//
// Put a poolgen.yaml beside your code, and in one of its Go files
//
//	//go:generate go tool poolgen
//
// Run "poolgen help" for the commands and flags.
//
// This package owns the command line: flags, printing and exit statuses. It leaves reading specs
// and writing pools to package gen.
package main
