package testmod

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// Result is the outcome of a command that ran.
type Result struct {
	Command        string
	ExitCode       int
	Stdout, Stderr string
}

// Err returns nil if the command succeeded, and otherwise an error that holds all its output.
func (r Result) Err() error {
	if r.ExitCode == 0 {
		return nil
	}
	return fmt.Errorf("%s: exit status %d\n%s%s", r.Command, r.ExitCode, r.Stdout, r.Stderr)
}

// run returns an error only if the program could not be run at all.
func run(dir string, env []string, program string, args ...string) (Result, error) {
	for {
		// Test processes share one binary in Go's build cache, and another may still be writing it.
		result, err := runOnce(dir, env, program, args...)
		if !errors.Is(err, syscall.ETXTBSY) {
			return result, err
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func runOnce(dir string, env []string, program string, args ...string) (Result, error) {
	var stdout, stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	// A developer's workspace would not list the temporary module, and by default
	// a binary with the race detector sleeps for a second before it exits.
	cmd.Env = append(cmd.Environ(), "GOWORK=off", "GORACE=atexit_sleep_ms=0 "+os.Getenv("GORACE"))
	cmd.Env = append(cmd.Env, env...)

	var exit *exec.ExitError
	if err := cmd.Run(); err != nil && !errors.As(err, &exit) {
		return Result{}, err
	}
	return Result{
		Command:  cmd.String(),
		ExitCode: cmd.ProcessState.ExitCode(),
		Stdout:   stdout.String(),
		Stderr:   stderr.String(),
	}, nil
}

// runGo returns the go command's trimmed output, and an error unless it succeeded.
func runGo(dir string, env []string, args ...string) (string, error) {
	result, err := run(dir, env, "go", args...)
	if err != nil {
		return "", err
	}
	return strings.TrimSpace(result.Stdout), result.Err()
}
