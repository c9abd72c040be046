//go:build unix

package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

const beTheCommand = "INGESTER_TEST_RUN_MAIN"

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

func TestInterruptEndsAWaitForInput(t *testing.T) {
	arrived := make(chan struct{}, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusNoContent)
		arrived <- struct{}{}
	}))
	defer server.Close()
	var stdout, stderr strings.Builder
	cmd := command(t, "-to", server.URL)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	stdin, err := cmd.StdinPipe()
	check(t, err)
	check(t, cmd.Start())

	// The input stays open, so it is batch.wait that sends the lone record.
	fmt.Fprint(stdin, "1\n2")
	select {
	case <-arrived:
	case <-time.After(30 * time.Second):
		t.Fatal("the record never arrived")
	}
	check(t, cmd.Process.Signal(os.Interrupt))
	_ = cmd.Wait() // the status is compared below
	outcome{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}.
		expect(t, exitInterrupted, "", "stopped before line 2: interrupt signal received", "1 stored, 0 not")
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
