package poolimpl

// Version4 locks generated code to this package. Every generated file names it, and there is no
// other of its kind, so a file from an older or a newer generator does not compile. It is a type
// because the compiler checks types first, and gives up after ten errors.
//
// Rename it to the next number when generated code or this package stops working with its
// counterpart of the latest release.
type Version4 struct{}
