// Package gomod tells how the go command sees a user's module: its root, its Go version, the
// folders that it ignores, the flags in force, and how it depends on poolgen.
//
// It reads the module's files and the go command's settings, and changes neither.
package gomod
