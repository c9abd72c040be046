//go:build unix

package main

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"testing"
	"time"
)

const beTheCommand = "CONTROLLER_TEST_RUN_MAIN"

// TestMain lets the test binary stand in for the command, to receive a real signal.
func TestMain(m *testing.M) {
	if os.Getenv(beTheCommand) != "" {
		main()
	}
	m.Run()
}

func command(t *testing.T, args ...string) *exec.Cmd {
	self, err := os.Executable()
	check(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, self, args...)
	cmd.Env = append(os.Environ(), beTheCommand+"=1")
	return cmd
}

func TestInterruptEndsAWaitForEvents(t *testing.T) {
	enterTree(t, map[string]string{"source/a": "1"})
	check(t, os.Chmod("source/a", 0o750))
	cmd := command(t, "source", "mirror")
	_, err := cmd.StdinPipe()
	check(t, err)
	stdout, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())

	_, err = bufio.NewReader(stdout).ReadString('\n')
	check(t, err)
	check(t, cmd.Process.Signal(os.Interrupt))
	check(t, cmd.Wait())
	expectFile(t, "mirror/a", "1")
	info, err := os.Stat("mirror/a")
	check(t, err)
	if info.Mode() != 0o750 {
		t.Errorf("the copy has mode %v", info.Mode())
	}
}
