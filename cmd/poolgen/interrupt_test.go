//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/poolgen/poolgen/gen"
)

// Enough files that the signal all but always arrives while they are being staged.
const filesToInterrupt = 1000

func writeManyFiles() {
	changes := make([]gen.Change, filesToInterrupt)
	for i := range changes {
		changes[i] = gen.Change{Path: fmt.Sprintf("p%d_pool.gen.go", i), New: []byte("package a\n")}
	}
	if err := write(changes); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func TestAnInterruptLeavesWholeOutputAndNothingStaged(t *testing.T) {
	if os.Getenv("POOLGEN_TEST_WRITER") != "" {
		writeManyFiles()
		return
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		writer := exec.CommandContext(t.Context(), self, "-test.run=^"+t.Name()+"$")
		writer.Dir, writer.Env = t.TempDir(), append(os.Environ(), "POOLGEN_TEST_WRITER=1")
		count := func(pattern string) int {
			names, _ := filepath.Glob(filepath.Join(writer.Dir, pattern))
			return len(names)
		}
		if err := writer.Start(); err != nil {
			t.Fatal(err)
		}
		exited := make(chan error, 1)
		go func() { exited <- writer.Wait() }()
		for len(exited) == 0 && count("*") == 0 {
			runtime.Gosched()
		}
		_ = writer.Process.Signal(signal) // fails if it has finished
		err := <-exited
		if staged, written := count(".poolgen-*"), count("*.go"); staged != 0 || written != filesToInterrupt {
			t.Errorf("%v left %d staged files and %d of %d written (%v)", signal, staged, written, filesToInterrupt, err)
		}
	}
}
