package embedded

import "io/fs"

// Files holds LICENSE and runtime/, in a program that imports the root package.
var Files fs.FS
