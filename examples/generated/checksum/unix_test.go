//go:build unix

package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

const beTheCommand = "CHECKSUM_TEST_RUN_MAIN"

// TestMain lets the test binary stand in for the command, to receive a real signal.
func TestMain(m *testing.M) {
	if os.Getenv(beTheCommand) != "" {
		main()
	}
	m.Run()
}

func TestEscapesNamesAsSha256sumDoes(t *testing.T) {
	enterTree(t, map[string]string{`back\slash`: "", "carriage\rreturn": "", "new\nline": "", "tab\tand space": ""})
	want := outcome{stdout: `\` + sumOfEmpty + `  ./back\\slash` + "\n" +
		`\` + sumOfEmpty + `  ./carriage\rreturn` + "\n" +
		`\` + sumOfEmpty + `  ./new\nline` + "\n" +
		sumOfEmpty + "  ./tab\tand space\n"}
	if got := checksum(t.Context()); got != want {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestFollowsOnlyLinksThatAreArguments(t *testing.T) {
	enterTree(t, map[string]string{"dir/a": "abc"})
	check(t, os.Symlink("dir", "link"))
	check(t, os.Symlink(".", "dir/loop"))
	check(t, os.Symlink("a", "dir/alias"))
	want := outcome{stdout: sumOfABC + "  link/a\n"}
	if got := checksum(t.Context(), "link"); got != want {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestReportsUnreadableFilesAndFoldersAndGoesOn(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root can read everything")
	}
	enterTree(t, map[string]string{"file": "", "z": "abc"})
	check(t, os.Chmod("file", 0))
	check(t, os.Mkdir("folder", 0))
	want := outcome{
		status: exitFailed,
		stdout: sumOfABC + "  ./z\n",
		stderr: "checksum: open ./file: permission denied\nchecksum: open ./folder: permission denied\n",
	}
	if got := checksum(t.Context()); got != want {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestInterruptStopsInTheMiddleOfAFile(t *testing.T) {
	self, err := os.Executable()
	check(t, err)
	enterTree(t, map[string]string{"small": "abc", "sparse": ""})
	check(t, os.Truncate("sparse", 256<<30)) // minutes of hashing, and no room on the disk

	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	var stdout strings.Builder
	cmd := exec.CommandContext(ctx, self, "small", "missing", "sparse")
	cmd.Env, cmd.Stdout = append(os.Environ(), beTheCommand+"=1"), &stdout
	pipe, err := cmd.StderrPipe()
	check(t, err)
	check(t, cmd.Start())

	// The report on the missing file shows that the command has reached the large one.
	stderr := bufio.NewReader(pipe)
	_, err = stderr.ReadString('\n')
	check(t, err)
	check(t, cmd.Process.Signal(os.Interrupt))
	rest, err := io.ReadAll(stderr)
	check(t, err)
	err = cmd.Wait()

	got := outcome{cmd.ProcessState.ExitCode(), stdout.String(), string(rest)}
	want := outcome{exitInterrupted, sumOfABC + "  small\n", "checksum: interrupt signal received\n"}
	if got != want {
		t.Errorf("got %+v (%v)\nwant %+v", got, err, want)
	}
}
