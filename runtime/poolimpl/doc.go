// Package poolimpl is the part of every generated pool that does not depend on
// its task type or is off its hot path.
//
// Only generated code should use it. Code from any release of poolgen must
// compile against every later version of this package, so an exported name here
// never changes or goes.
package poolimpl

// Version1 is named by generated code that needs version 1 of this package, so
// that a runtime which is too old fails at compile time. A release whose output
// needs more adds Version2 and keeps this one.
const Version1 = true
