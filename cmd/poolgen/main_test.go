package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/gotooltest"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/poolgen/poolgen/internal/testmod"
)

var update = flag.Bool("update", false, "rewrite the expected output in the scripts")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"poolgen": main})
}

func TestScripts(t *testing.T) {
	params := testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		UpdateScripts:       *update,
		Condition: func(name string) (bool, error) {
			if name != "slow" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return testmod.Slow(), nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": status, "crlf": crlf, "utf16": inUTF16, "repeat": repeat, "useruntime": useRuntime, "copydir": copyDir, "unmark": unmark,
		},
	}
	if err := gotooltest.Setup(&params); err != nil {
		t.Fatal(err)
	}
	checkout, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	setUpGo := params.Setup
	params.Setup = func(env *testscript.Env) error {
		err := setUpGo(env)
		env.Setenv("GOPROXY", "off")
		env.Setenv("GOFLAGS", os.Getenv("GOFLAGS")+" -trimpath") // to share the build cache
		env.Setenv("GOGC", os.Getenv("GOGC"))
		env.Setenv("GORACE", "atexit_sleep_ms=0") // or each command that succeeds sleeps for a second
		env.Setenv("CHECKOUT", checkout)
		return err
	}
	testscript.Run(t, params)
}
