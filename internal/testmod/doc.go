// Package testmod lets a test use poolgen as a downstream project does: from a module of its own,
// outside the checkout, through the real command and the real go tool.
//
//	mod, err := testmod.New(t.TempDir())
//	err = mod.CopyFS("resize", os.DirFS("testdata/resize"))
//	err = mod.Generate("resize")
//	err = mod.Vet("./...")
//	err = mod.Test("./...")
//
// Calls return errors rather than take a [testing.TB], so that many tests can share one module
// behind [sync.OnceValues]. Make the first call from a test and not from TestMain: go test only
// records the files that a result depends on while tests run.
//
// Inner tests are built for $GOARCH, and with the race detector where it works. Where it does not,
// a line on standard error says so; POOLGEN_REQUIRE_RACE=1 makes that an error instead.
//
// POOLGEN_SLOW=1 adds the slow tests of every module. See [Slow].
package testmod
