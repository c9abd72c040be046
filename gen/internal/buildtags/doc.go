// Package buildtags reasons about build constraints: which builds take a file in, whether one
// constraint follows from another, and which build satisfies one. A nil constraint always holds.
//
// It knows nothing of specs and reads no file. Only [Current] runs the go command.
package buildtags
