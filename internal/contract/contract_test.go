package contract

import (
	"cmp"
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/poolgen/poolgen/internal/testmod"
)

var (
	suiteFlags = flag.String("suite", "-test.timeout 15m -test.cpu "+choose(testmod.Slow(), "1,4", "4"), "`flags` for the suite's test binary")
	noRace     = flag.Bool("norace", false, "build the suite without the race detector")
	only       = flag.String("variants", "", "generate only the variants whose names match this `regexp`")
	keep       = flag.String("keep", "", "an empty `folder` in which TestSuite leaves its module, instead of running it")
)

func TestSuite(t *testing.T) {
	chosen, err := regexp.Compile(*only)
	check(t, err)
	mod, err := testmod.New(cmp.Or(*keep, t.TempDir()))
	check(t, err)
	check(t, mod.CopyFS("suite", os.DirFS("suite")))
	sampled := !testmod.Slow() && *only == "" && *keep == ""
	spec, registry := sources(func(i int, name string) bool { return chosen.MatchString(name) && (!sampled || i%3 == 0) })
	check(t, mod.WriteFile("suite/poolgen.yaml", spec))
	check(t, mod.WriteFile("suite/registry.go", registry))
	check(t, mod.Generate("suite"))
	if *keep != "" {
		t.Skipf("to run it: cd %s && go test -tags generated -race ./suite", *keep)
	}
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
