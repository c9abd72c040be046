//go:build unix

package testmod

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

func TestRunWaitsForAProgramThatIsBeingWritten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		program, err := os.OpenFile(filepath.Join(t.TempDir(), "program"), os.O_CREATE|os.O_WRONLY, 0o777)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := program.WriteString("#!/bin/sh\nexit 3\n"); err != nil {
			t.Fatal(err)
		}
		time.AfterFunc(time.Second/10, func() { _ = program.Close() })
		if result, err := run("", nil, program.Name()); err != nil || result.ExitCode != 3 {
			t.Errorf("got %+v and %v, want exit status 3", result, err)
		}
	})
}
