// Package poolimpl is the part of every generated pool that does not depend on
// its task type or is off its hot path.
//
// Only generated code should use it. Code from any release of poolgen must
// compile against every later version of this package, so an exported name here
// never changes or goes.
package poolimpl

// Generated code names the version of this package that it needs, so that a runtime
// which is too old fails at compile time. A release whose output needs more adds a
// constant and keeps the others.
const (
	// Version1 has the parts, such as Blocked and Idlers.
	Version1 = true
	// Version2 adds Base and Crew, which put them together.
	Version2 = true
	// Version3 adds Flow.
	Version3 = true
)
