package contract

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/poolgen/poolgen/internal/testmod"
)

var (
	suiteFlags = flag.String("suite", "-test.cpu 1,4 -test.timeout 5m", "`flags` for the suite's test binary")
	noRace     = flag.Bool("norace", false, "build the suite without the race detector")
)

func TestSuite(t *testing.T) {
	mod := stageSuite(t)
	spec, registry := sources()
	check(t, mod.WriteFile("suite/poolgen.yaml", spec))
	check(t, mod.WriteFile("suite/registry.go", registry))
	check(t, mod.Generate("suite"))
	runSuite(t, mod)
}

// Users commit their pools, and may upgrade the runtime without generating them again.
func TestReleasedPools(t *testing.T) {
	mod := stageSuite(t)
	check(t, mod.CopyFS("suite", os.DirFS("testdata/released")))
	runSuite(t, mod)
}

// stageSuite returns a module with the suite, which has no pools yet.
func stageSuite(t *testing.T) *testmod.Module {
	t.Helper()
	mod, err := testmod.New(t.TempDir())
	check(t, err)
	check(t, mod.CopyFS("suite", os.DirFS("suite")))
	return mod
}

func runSuite(t *testing.T, mod *testmod.Module) {
	t.Helper()
	flags := []string{"-tags=generated"}
	if *noRace {
		flags = append(flags, "-race=false")
	}
	binary, err := mod.BuildTest("suite", flags...)
	check(t, err)
	result, err := binary.Run(strings.Fields(*suiteFlags)...)
	check(t, err)
	check(t, result.Err())
	t.Log(result.Stdout)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
