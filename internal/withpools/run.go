package withpools

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
)

// Main runs the command in the current folder with the pools of the spec in specDir, and exits.
func Main(specDir string) { exit(relaunch(specDir, []string{"build"}, os.Args[1:])) }

// Test runs the tests in the current folder with the pools of the spec in specDir, and exits.
//
// The result is never cached: go test cannot see the tagged files, nor changes in another module.
// It caches nothing without a log of the test's inputs, so the flag that asks for one is dropped.
func Test(specDir string) {
	args := slices.DeleteFunc(slices.Clone(os.Args[1:]), func(arg string) bool { return strings.HasPrefix(arg, "-test.testlogfile=") })
	exit(relaunch(specDir, []string{"test", "-c", "-vet=off"}, args))
}

func exit(err error) {
	if err == nil {
		os.Exit(0)
	}
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && failed.Exited() {
		os.Exit(failed.ExitCode()) // it has said why
	}
	fmt.Fprintln(os.Stderr, "withpools:", err)
	os.Exit(1)
}

// relaunch builds the current folder with a subcommand of go, and runs the result with args.
func relaunch(specDir string, subcommand, args []string) error {
	scratch, err := os.MkdirTemp("", "poolgen-withpools-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	overlay, err := writeOverlay(specDir, scratch)
	if err != nil {
		return err
	}
	// Windows needs the suffix, and no other system minds it.
	binary := filepath.Join(scratch, "withpools.exe")
	if err := run("go", slices.Concat(subcommand, ownBuildFlags(), []string{"-tags=" + tag, "-overlay=" + overlay, "-o", binary, "."})); err != nil {
		return err
	}
	return run(binary, args)
}

// ownBuildFlags returns the flags of this binary that the second build must share.
func ownBuildFlags() (flags []string) {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if slices.Contains([]string{"-race", "-cover", "-trimpath"}, setting.Key) {
				flags = append(flags, setting.Key+"="+setting.Value)
			}
		}
	}
	return flags
}

// run passes signals on, so that the program does not outlive this one and its folder is removed.
func run(program string, args []string) error {
	cmd := exec.Command(program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT)
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case received := <-signals:
			_ = cmd.Process.Signal(received) // it may have ended already
		case err := <-done:
			return err
		}
	}
}
