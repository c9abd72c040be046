// Poolgen generates typed worker pools from a YAML spec.
//
// Put a poolgen.yaml beside your code, and in one of its Go files
//
//	//go:generate go tool poolgen
//
// Run "poolgen help" for the commands and flags.
//
// # What it reads
//
// The pattern DIR/... skips what the go command skips, the ignore lines of go.mod included, but enters nested
// modules. It finds only specs that are called poolgen.yaml or poolgen.yml.
//
// Of GOFLAGS, poolgen follows what selects files: -tags, -mod, -modfile, -overlay, -compiler, -race, -msan
// and -asan. The other flags make no difference.
//
// The package need not compile, and old output may be stale or full of conflict markers.
//
// # What it writes
//
//   - If any spec has an error, no file changes. Otherwise each changed file is replaced atomically, and the
//     others are not touched. Line endings are not a change.
//   - It replaces or removes a file only if that has poolgen's header or is empty. It leaves alone the names
//     that Go ignores, which start with a dot or an underscore.
//   - An interrupt lets the writing finish. If it is killed outright, the next run that writes to the folder
//     removes the .poolgen-* files left there. Several generators may run at once.
//   - The output has no version, date or path in it. A feature that the spec does not ask for is not in it.
//   - Output stops compiling when a function that the spec names gains or changes a result. Generate it again.
//   - Output whose spec is gone cannot be generated again, so generate leaves it, and "check ./..." reports it.
//
// These rules cover the copy of the runtime that the key runtime asks for. Its folder must be in the module,
// with no link on the way, and one that the spec's package may import. The copy has package pools, and those that
// the module's pools import. Generate adds and removes them as the pools change. It removes a whole copy when it
// changes the last pool that imports it, unless a spec still names it. "check ./..." reports any other that
// nothing uses.
//
// # Names in the output
//
// Your package may declare methods on the generated types. One with the name of an exported method that the pool
// has is an error, and any other name is free. Every file of the package counts, tests and other platforms too,
// unless it is tagged ignore. The package must not declare a generated name, or redeclare a builtin such as len. Its
// own min, max, cap, clear, close, copy and new are fine.
//
// If what a by gives has an internal or unexported type in it, the pool uses an alias of that type. It looks in your
// package, in those that the spec's types and functions lead to, and in those under imports. Without an alias, a
// string or number is converted to its basic type, and any other type is refused.
//
// # Build constraints
//
// A pool's file is built only where all that it names is declared. If Job is only in job_linux.go, the file gets
// the constraint linux. A go:build line or an import of "C" counts in the same way. This follows the names in the
// spec's own module, and not those of dependencies or the standard library, for which you write build.
//
// The key build narrows that further, and chooses the files that poolgen reads. So it needs no -tags and works on any
// machine, at the cost of one more package load for each such target in a module. A release below go1.23 would lower
// the file's language version, so the file then also requires go1.23.
//
// # Design
//
// This package owns the command line: flags, printing and exit statuses. It leaves reading specs
// and writing pools to package gen.
package main
