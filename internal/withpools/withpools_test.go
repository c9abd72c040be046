package withpools

import (
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/poolgen/poolgen/internal/testmod"
)

// A launcher that lost a failure, a flag or a change would leave its tests passing for ever.
func TestTaggedTestsRunAsIfGoTestHadBuiltThem(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	mod, err := testmod.New(t.TempDir())
	check(err)
	check(mod.CopyFS(".", os.DirFS("testdata")))
	// Only a module below poolgen's path may import this package.
	_, err = mod.Go("mod", "edit", "-module=github.com/poolgen/poolgen/launched")
	check(err)
	before, err := mod.Files(".")
	check(err)
	race, err := testmod.Race()
	check(err)
	goTest := func(pattern string) (string, error) {
		args := []string{"test", "-trimpath", "-vet=off", "-v", "-run", pattern, "."}
		if race {
			args = append(args, "-race")
		}
		return mod.Go(args...)
	}

	for range 2 {
		out, err := goTest("Passes")
		check(err)
		if !strings.Contains(out, "--- PASS: TestPasses") || strings.Contains(out, "(cached)") || strings.Contains(out, "{-race true}") != race {
			t.Errorf("want a fresh pass, with the race detector %t:\n%s", race, out)
		}
	}
	if out, err := goTest("Fails"); err == nil || !strings.Contains(out, "--- FAIL: TestFails") {
		t.Errorf("a failing test ended with %v:\n%s", err, out)
	}
	after, err := mod.Files(".")
	check(err)
	if !maps.Equal(before, after) {
		t.Error("the module's files changed")
	}
}
