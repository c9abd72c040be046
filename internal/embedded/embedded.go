// Package embedded passes files from the module's root package to the generator, so that neither
// has to export them.
package embedded

import "io/fs"

// Files holds LICENSE and runtime/, in a program that imports the root package.
var Files fs.FS
