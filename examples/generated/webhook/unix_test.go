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
	"syscall"
	"testing"
)

const beTheCommand = "WEBHOOK_TEST_RUN_MAIN"

// TestMain lets the test binary stand in for the command, to receive a real signal.
func TestMain(m *testing.M) {
	if os.Getenv(beTheCommand) != "" {
		main()
	}
	m.Run()
}

func TestSIGTERMPrintsWhatTheDeadlineLeaves(t *testing.T) {
	arrived := make(chan struct{}, 5)
	stuck := startReceiver(t, func(ctx context.Context, _ event) int {
		arrived <- struct{}{}
		return hold(ctx, nil)
	})
	self, err := os.Executable()
	check(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), ample)
	defer cancel()
	var stdout strings.Builder
	cmd := exec.CommandContext(ctx, self, "-to", stuck, "-listen", "127.0.0.1:0", "-drain", "50ms")
	cmd.Env, cmd.Stdout = append(os.Environ(), beTheCommand+"=1"), &stdout
	pipe, err := cmd.StderrPipe()
	check(t, err)
	check(t, cmd.Start())

	stderr := bufio.NewReader(pipe)
	line, err := stderr.ReadString('\n')
	check(t, err)
	_, address, ok := strings.Cut(strings.TrimSpace(line), "address=")
	if !ok {
		t.Fatalf("got %q, want the address", line)
	}
	for _, e := range [][2]string{{"a", "1"}, {"b", "2"}, {"a", "3"}, {"b", "4"}, {"a", "5"}} {
		post(t, address, e[0], e[1], http.StatusAccepted)
	}
	// Each account's first event is under way.
	for range 2 {
		select {
		case <-arrived:
		case <-ctx.Done():
			t.Fatal("an account's first event never arrived")
		}
	}
	check(t, cmd.Process.Signal(syscall.SIGTERM))
	log, err := io.ReadAll(stderr)
	check(t, err)
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != exitFailed {
		t.Errorf("got %v, want exit status %d", err, exitFailed)
	}

	// The two that were cut off come first, in either order.
	const a, b = `{"account":"a","data":1}` + "\n", `{"account":"b","data":2}` + "\n"
	const queued = `{"account":"a","data":3}
{"account":"b","data":4}
{"account":"a","data":5}
`
	if got := stdout.String(); got != a+b+queued && got != b+a+queued {
		t.Errorf("printed:\n%swant:\n%s", got, a+b+queued)
	}
	if !strings.Contains(string(log), "5 events not delivered") || strings.Contains(string(log), "delivery failed") {
		t.Errorf("logged:\n%swant the number of events left, and no failure", log)
	}
}
