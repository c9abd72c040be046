package poolimpl

// Version4 locks generated code to this package. Every generated file names it, and it is the
// only constant of its kind, so a file from an older or a newer generator does not compile.
//
// Rename it to the next number when generated code and this package stop fitting their
// counterparts of the latest release, in either direction.
const Version4 = true
