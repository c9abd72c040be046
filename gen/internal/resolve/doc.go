// Package resolve joins specs with the Go packages in their folders: it finds the types and
// functions that a spec names, and checks that they fit. It reads the user's module and runs the
// go command there, and it writes no file. Its result, [Package], holds source text and no
// go/types values, so the later stages need no type checker.
//
// A user's package usually does not compile until its pools exist, and its old output may be in
// any state. So the go command is asked for metadata only, with the old output hidden and stubs
// in its place, and only the declarations that a spec depends on are type-checked. Errors
// elsewhere are left to the compiler.
//
// The work narrows from a module to a pool:
//
//   - A module (load.go, targets.go) is listed by the go command, once for each build target.
//   - A folder (folder.go) is read from disk whatever the target, so that what the output takes
//     from it is the same on every machine.
//   - A program (program.go, typecheck.go) parses and type-checks packages on demand.
//   - A scope (scope.go) evaluates the Go expressions of one spec.
//   - A poolResolver (pool.go) matches one pool's functions with the signatures that its keys ask for.
package resolve
