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
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	mod, err := testmod.New(t.TempDir())
	check(err)
	spec, registry := sources()
	check(mod.CopyFS("suite", os.DirFS("suite")))
	check(mod.WriteFile("suite/poolgen.yaml", spec))
	check(mod.WriteFile("suite/registry.go", registry))
	check(mod.Generate("suite"))

	flags := []string{"-tags=generated"}
	if *noRace {
		flags = append(flags, "-race=false")
	}
	binary, err := mod.BuildTest("suite", flags...)
	check(err)
	result, err := binary.Run(strings.Fields(*suiteFlags)...)
	check(err)
	check(result.Err())
	t.Log(result.Stdout)
}
