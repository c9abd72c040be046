//go:build unix

package main

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

const beTheCommand = "PROMPTS_TEST_RUN_MAIN"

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

// hangingOn never answers one prompt, so the later answers cannot be written.
func hangingOn(stuck string) http.HandlerFunc {
	api := &demoAPI{quota: demoQuota}
	return func(w http.ResponseWriter, r *http.Request) {
		text, _ := io.ReadAll(r.Body)
		if string(text) == stuck {
			<-r.Context().Done()
			return
		}
		r.Body = io.NopCloser(strings.NewReader(string(text)))
		api.ServeHTTP(w, r)
	}
}

func TestResumesAfterSIGINT(t *testing.T) {
	api := httptest.NewServer(hangingOn(question(11)))
	t.Cleanup(api.Close)
	f := newFiles(t, questions(30))
	check(t, os.WriteFile(f.output, nil, 0o666))

	var stderr strings.Builder
	cmd := command(t, "-api", api.URL, f.input, f.output)
	cmd.Stderr = &stderr
	check(t, cmd.Start())
	deadline := time.Now().Add(20 * time.Second)
	for strings.Count(f.readOutput(t), "\n") < 10 && time.Now().Before(deadline) {
		time.Sleep(10 * time.Millisecond)
	}
	check(t, cmd.Process.Signal(os.Interrupt))
	err := cmd.Wait()
	const want = "interrupt signal received; run the same command to carry on\n"
	if cmd.ProcessState.ExitCode() != exitInterrupted || stderr.String() != want {
		t.Fatalf("got %v and %q", err, &stderr)
	}
	f.wantAnswered(t, 10)

	check(t, command(t, f.input, f.output).Run())
	f.wantAnswered(t, 30)
}
