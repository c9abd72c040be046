package main

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/rogpeppe/go-internal/testscript"
)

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

// inUTF16 saves a file again as Windows PowerShell would.
func inUTF16(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: utf16 file")
	}
	content, err := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+ts.ReadFile(args[0]))))
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), content, 0o666))
}

// repeat adds copies of a line to a file, each with its number in place of %.
func repeat(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 3 {
		ts.Fatalf("usage: repeat N line file")
	}
	n, err := strconv.Atoi(args[0])
	ts.Check(err)
	content := []byte(ts.ReadFile(args[2]))
	for i := range n {
		content = append(content, strings.ReplaceAll(args[1], "%", strconv.Itoa(i))+"\n"...)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[2]), content, 0o666))
}

// useRuntime lets the module in the current folder build its pools.
func useRuntime(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 0 {
		ts.Fatalf("usage: useruntime")
	}
	const module = "github.com/poolgen/poolgen"
	ts.Check(ts.Exec("go", "mod", "edit", "-go=1.26.0", "-require="+module+"@v0.0.0", "-replace="+module+"="+ts.Getenv("CHECKOUT")))
}

// copyDir copies what a folder holds into the current one.
func copyDir(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: copydir folder")
	}
	ts.Check(os.CopyFS(ts.MkAbs("."), os.DirFS(args[0])))
}

// unmark makes the generated files below the current folder look hand-written.
func unmark(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 0 {
		ts.Fatalf("usage: unmark")
	}
	ts.Check(filepath.WalkDir(ts.MkAbs("."), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".gen.go") {
			return err
		}
		return os.WriteFile(path, []byte(strings.Replace(ts.ReadFile(path), "DO NOT EDIT.", "", 1)), 0o666)
	}))
}
