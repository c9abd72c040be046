//go:build unix

package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

const beTheCommand = "DU_TEST_RUN_MAIN"

// TestMain lets the test binary stand in for the command, to receive a real signal.
func TestMain(m *testing.M) {
	if os.Getenv(beTheCommand) != "" {
		main()
	}
	m.Run()
}

func TestFollowsOnlyALinkThatIsNamedWithASlash(t *testing.T) {
	enterTree(t, map[string]int{"a/b/file": 1, "a/c/file": 10})
	check(t, os.Symlink("a/b", "link"))
	check(t, os.Symlink(".", "a/b/loop"))
	check(t, os.Symlink("file", "a/b/alias"))
	want := outcome{stdout: "11\t.\n0\tlink\n1\tlink/\n11\tlink/..\n"}
	if got := du(t.Context(), ".", "link", "link/", "link/.."); got != want {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestReportsAForbiddenFolderAndGoesOn(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root can read everything")
	}
	enterTree(t, map[string]int{"a/file": 1, "z/file": 10})
	check(t, os.Mkdir("a/folder", 0))
	want := outcome{exitFailed, "11\t.\n", "du: open ./a/folder: permission denied\n"}
	if got := du(t.Context()); got != want {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

// Not even root can open a folder by so long a path.
func TestReportsAFolderThatIsTooDeepAndGoesOn(t *testing.T) {
	enterTree(t, map[string]int{"a/file": 1, "z/file": 10})
	root, err := os.OpenRoot("a")
	check(t, err)
	level := strings.Repeat("d", 200) + "/"
	check(t, root.MkdirAll(strings.Repeat(level, 25), 0o777))
	check(t, root.Close())
	got := du(t.Context())
	if got.status != exitFailed || got.stdout != "11\t.\n" || !strings.HasSuffix(got.stderr, "file name too long\n") {
		t.Errorf("got %+v", got)
	}
}

func TestInterruptStopsTheWalk(t *testing.T) {
	self, err := os.Executable()
	check(t, err)
	sizes := make(map[string]int)
	for i := range 100 {
		sizes[fmt.Sprintf("%d/%d/file", i/10, i%10)] = 1
	}
	enterTree(t, sizes)

	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	var stderr strings.Builder
	paths := slices.Repeat([]string{"."}, 10_000) // many seconds of walking
	cmd := exec.CommandContext(ctx, self, paths...)
	cmd.Env = append(os.Environ(), beTheCommand+"=1")
	cmd.Stderr = &stderr
	pipe, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())

	// The first line shows that the command is listening for the signal.
	stdout := bufio.NewReader(pipe)
	first, err := stdout.ReadString('\n')
	check(t, err)
	check(t, cmd.Process.Signal(os.Interrupt))
	rest, err := io.ReadAll(stdout)
	check(t, err)
	err = cmd.Wait()

	partialSums := strings.ReplaceAll(first+string(rest), "100\t.\n", "")
	got := outcome{cmd.ProcessState.ExitCode(), partialSums, stderr.String()}
	want := outcome{status: exitInterrupted, stderr: "du: interrupt signal received\n"}
	if got != want {
		t.Errorf("got %+v (%v)\nwant %+v", got, err, want)
	}
}
