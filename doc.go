// Package poolgen has no API. The command is in cmd/poolgen, and what generated pools share is
// in runtime/pools.
//
// This package embeds the runtime's source and the licence for the command, which only a package
// at the root of the module can do.
package poolgen
