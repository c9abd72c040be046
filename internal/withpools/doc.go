// Package withpools runs a command or a package's tests with pools that are not committed.
//
// The pools' spec is named withpools.yaml, so that "poolgen ./..." passes it over, and the files
// that need them have the build tag "withpools". Without that tag, the package's main or TestMain
// calls [Command.Run] or [Test]. These generate the pools into a temporary folder, build the package again
// with the tag and an overlay, and run the result with the same arguments.
// A launcher with several specs or flags of its own uses [Tests].
//
// The second build takes over -race, -cover, -trimpath and -tags. Give other build flags in GOFLAGS.
// The cover tool ignores overlays, so -cover fails if the pools are in the tested package itself.
//
// A tool that needs the pools on disk, such as an editor or a linter, needs the tag and
//
//	go tool poolgen -tags withpools path/to/withpools.yaml
//
// Remove those files afterwards.
package withpools
