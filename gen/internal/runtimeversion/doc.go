// Package runtimeversion knows which version of runtime/poolimpl the generator's output needs, and
// how that version is spelled as the name of a type. It reads no file.
package runtimeversion
