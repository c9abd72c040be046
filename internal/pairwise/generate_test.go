package pairwise

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/poolgen/poolgen/internal/testmod"
)

var keep = flag.String("keep", "", "an empty `folder` in which to generate the pools and leave them")

const (
	linterVar = "POOLGEN_LINTER"
	poolFile  = "work_pool.gen.go"

	linterConfig = `version: "2"
run:
  allow-parallel-runners: true
linters:
  default: none
  enable: [staticcheck, unused]
  exclusions:
    generated: disable
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
`
)

func TestGeneratedPools(t *testing.T) {
	t.Parallel()
	dir := *keep
	if dir == "" {
		dir = t.TempDir()
	}
	mod, err := testmod.New(dir)
	check(t, err)
	for i, r := range rows() {
		files, err := sourceFiles(r)
		check(t, err)
		for name, content := range files {
			check(t, mod.WriteFile(folder(i)+"/"+name, content))
		}
	}
	if err := mod.Generate("./..."); err != nil {
		t.Fatal(explain(err.Error()))
	}

	t.Run("gofmt", func(t *testing.T) {
		// The command, since go/format is many times slower under the race detector.
		args := []string{"-l"}
		for i := range rows() {
			args = append(args, filepath.Join(mod.Dir, folder(i), poolFile))
		}
		if output, err := exec.CommandContext(t.Context(), "gofmt", args...).CombinedOutput(); err != nil || len(output) > 0 {
			t.Errorf("not formatted (error: %v):\n%s", err, explain(string(output)))
		}
	})
	t.Run("vet", func(t *testing.T) {
		if err := mod.Vet("./..."); err != nil {
			t.Error(explain(err.Error()))
		}
	})
	t.Run("linters", func(t *testing.T) {
		linter := os.Getenv(linterVar)
		if linter == "" {
			t.Skipf("to run unused and staticcheck, set %s to the absolute path of golangci-lint", linterVar)
		}
		check(t, mod.WriteFile(".golangci.yml", linterConfig))
		cmd := exec.CommandContext(t.Context(), linter, "run", "./...")
		cmd.Dir = mod.Dir
		// With -trimpath the temporary folder's name stays out of the build cache's keys.
		// The linter compiles the pools only to read their types.
		flags := os.Getenv("GOFLAGS") + " -trimpath '-gcflags=" + testmod.Path + "/...=-N -l -dwarf=false'"
		cmd.Env = append(cmd.Environ(), "GOWORK=off", "GOFLAGS="+flags)
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", cmd, err, explain(string(output)))
		}
	})
}

func folder(row int) string { return fmt.Sprintf("pool%03d", row) }

// explain adds the options of each pool that a tool's output mentions.
func explain(output string) string {
	lines := []string{output}
	for i, r := range rows() {
		if strings.Contains(output, folder(i)) {
			lines = append(lines, fmt.Sprintf("%s: %v", folder(i), r))
		}
	}
	return strings.Join(lines, "\n")
}

// generated returns the text of the pool in the folder dir.
func generated(t *testing.T, mod *testmod.Module, dir string) string {
	t.Helper()
	files, err := mod.Files(dir)
	check(t, err)
	text, ok := files[poolFile]
	if !ok {
		t.Fatalf("%s has no %s", dir, poolFile)
	}
	return text
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
