// Package poolimpl is the part of every generated pool that does not depend on
// its task type or is off its hot path.
//
// Only generated code should use it. Its API changes with the generator, so pools
// are generated again on an upgrade; see [Version4].
package poolimpl
