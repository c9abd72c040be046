// Package runtimecopy makes the runtime into files for a user's module, one for each package, and
// recognises such files by their content. So the runtime must have no build constraints, no two imports of
// one name in a package, and nothing newer than Go 1.23.
//
// It reads only the source that the root package embeds. Its caller decides where the files go,
// and writes them.
package runtimecopy
