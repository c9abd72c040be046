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

// Command is the command in the current folder.
type Command struct {
	SpecDir string            // the folder whose spec is generated
	Files   map[string]string // the content of more files that the build sees, by path
}

// Run compiles the command, and runs it with args.
func (c Command) Run(args []string) error {
	return program{subcommand: []string{"build"}, specDirs: []string{c.SpecDir}, files: c.Files}.buildAndRun(args)
}

// Test runs the tests in the current folder with the pools of the spec in specDir, and exits.
func Test(specDir string) {
	tests := Tests{SpecDirs: []string{specDir}}
	Exit(tests.Run(os.Args[1:]))
}

// Tests are the tests in the current folder, for a launcher that needs more than [Test] does.
type Tests struct {
	SpecDirs []string          // the folders whose specs are generated
	Files    map[string]string // the content of more files that the build sees, by path
}

// Build compiles the tests into the file binary.
func (t Tests) Build(binary string) error { return t.program().build(binary) }

// Run compiles the tests, and runs them with args.
//
// The result is never cached: go test cannot see the tagged files, nor changes in another module.
// It caches nothing without a log of the test's inputs, so the flag that asks for one is dropped.
func (t Tests) Run(args []string) error {
	asksForLog := func(arg string) bool { return strings.HasPrefix(arg, "-test.testlogfile=") }
	return t.program().buildAndRun(slices.DeleteFunc(slices.Clone(args), asksForLog))
}

func (t Tests) program() program {
	return program{subcommand: []string{"test", "-c", "-vet=off"}, specDirs: t.SpecDirs, files: t.Files}
}

// Exit ends this process with the outcome of a build or a run.
func Exit(err error) {
	if err == nil {
		os.Exit(0)
	}
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && failed.Exited() {
		os.Exit(failed.ExitCode()) // it has said why
	}
	fmt.Fprintln(os.Stderr, "withpools:", err)
	os.Exit(1)
}

// program is what a subcommand of go builds from the current folder.
type program struct {
	subcommand []string
	specDirs   []string
	files      map[string]string
}

func (p program) build(binary string) error {
	return inScratchDir(func(scratch string) error {
		overlay, err := writeOverlay(p.specDirs, p.files, scratch)
		if err != nil {
			return err
		}
		flags := []string{"-overlay=" + overlay, "-o", binary}
		return run("go", slices.Concat(p.subcommand, ownBuildFlags(), flags, []string{"."}))
	})
}

func (p program) buildAndRun(args []string) error {
	return inScratchDir(func(scratch string) error {
		// Windows needs the suffix, and no other system minds it.
		binary := filepath.Join(scratch, "withpools.exe")
		if err := p.build(binary); err != nil {
			return err
		}
		return run(binary, args)
	})
}

// inScratchDir calls work with a new folder, which it then removes.
func inScratchDir(work func(scratch string) error) error {
	scratch, err := os.MkdirTemp("", "poolgen-withpools-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	return work(scratch)
}

// ownBuildFlags returns the flags of this binary that the second build must share, with the tag added.
func ownBuildFlags() (flags []string) {
	tags := tag
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if slices.Contains([]string{"-race", "-cover", "-trimpath"}, setting.Key) {
				flags = append(flags, setting.Key+"="+setting.Value)
			}
			if setting.Key == "-tags" {
				tags += "," + setting.Value
			}
		}
	}
	return append(flags, "-tags="+tags)
}

// run passes signals on, so that the program does not outlive this one and its folder is removed.
func run(name string, args []string) error {
	cmd := exec.Command(name, args...)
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
