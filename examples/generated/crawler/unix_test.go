//go:build unix

package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

const beTheCommand = "CRAWLER_TEST_RUN_MAIN"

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

func TestInterruptDoesNotWaitOutAPause(t *testing.T) {
	home := serve(t, failingOnce(http.StatusTooManyRequests, "600"))
	cmd := command(t, home)
	pipe, err := cmd.StderrPipe()
	check(t, err)
	check(t, cmd.Start())

	stderr := bufio.NewReader(pipe)
	line, err := stderr.ReadString('\n')
	check(t, err)
	if !strings.HasSuffix(line, "trying again in 10m0s\n") {
		t.Errorf("got %q", line)
	}
	check(t, cmd.Process.Signal(os.Interrupt))
	rest, err := io.ReadAll(stderr)
	check(t, err)
	err = cmd.Wait()
	if cmd.ProcessState.ExitCode() != exitInterrupted || !strings.Contains(string(rest), "interrupt signal received") {
		t.Errorf("got %v and %q", err, rest)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
