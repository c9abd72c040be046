package main

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/gotooltest"
	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"poolgen": main})
}

func TestScripts(t *testing.T) {
	params := testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"status": status, "crlf": crlf},
	}
	if err := gotooltest.Setup(&params); err != nil {
		t.Fatal(err)
	}
	setUpGo := params.Setup
	params.Setup = func(env *testscript.Env) error {
		err := setUpGo(env)
		env.Setenv("GOPROXY", "off")
		return err
	}
	testscript.Run(t, params)
}

// status runs a program that must fail with a given exit status:
//
//	status 2 poolgen missing.yaml
func status(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status N program [args...]")
	}
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("%s: got %v, want exit status %s", strings.Join(args[1:], " "), err, args[0])
	}
}

// crlf gives a file the line endings of a Windows checkout.
func crlf(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: crlf file")
	}
	content := strings.ReplaceAll(ts.ReadFile(args[0]), "\n", "\r\n")
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(content), 0o666))
}
