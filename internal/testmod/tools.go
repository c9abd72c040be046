package testmod

import (
	"os"
	"slices"
	"strings"
)

// Poolgen runs the command in the folder dir. An exit status other than 0 is a result, not an error.
func (m *Module) Poolgen(dir string, args ...string) (Result, error) {
	binary, err := poolgenBinary()
	if err != nil {
		return Result{}, err
	}
	return run(m.path(dir), nil, binary, args...)
}

// Generate runs poolgen once on all the paths, and returns an error unless it succeeds.
func (m *Module) Generate(paths ...string) error {
	result, err := m.Poolgen(".", append([]string{"generate"}, paths...)...)
	if err != nil {
		return err
	}
	return result.Err()
}

// Go runs the go command at the module's root. It returns the trimmed standard output,
// and an error unless the command succeeds.
func (m *Module) Go(args ...string) (string, error) {
	return runGo(m.Dir, nil, args...)
}

// Vet runs go vet.
func (m *Module) Vet(args ...string) error {
	return m.build("vet", args...)
}

// VetFor runs go vet for a platform such as "js/wasm".
func (m *Module) VetFor(platform string, packages ...string) error {
	goos, goarch, _ := strings.Cut(platform, "/")
	// Vet compiles every dependency, only to read its types.
	vet := []string{"vet", "-trimpath", "-race=false", "-gcflags=all=-N -l -dwarf=false"}
	_, err := runGo(m.Dir, []string{"GOOS=" + goos, "GOARCH=" + goarch}, append(vet, packages...)...)
	return err
}

// Test runs go test, without vet and never from its cache.
// The error of a failed run holds the output.
func (m *Module) Test(args ...string) error {
	return m.build("test", append([]string{"-count=1", "-vet=off"}, args...)...)
}

// TestBinary is a package's compiled tests.
type TestBinary struct {
	path, dir string
}

// BuildTest compiles the tests of the package in the folder dir, to be run any number of times.
func (m *Module) BuildTest(dir string, flags ...string) (*TestBinary, error) {
	// Windows needs the suffix, and no other system minds it.
	binary := &TestBinary{path: m.path(dir + "/package.test.exe"), dir: m.path(dir)}
	if err := m.build("test", slices.Concat(flags, []string{"-c", "-vet=off", "-o", binary.path, "./" + dir})...); err != nil {
		return nil, err
	}
	// A package without tests builds successfully, into nothing.
	if _, err := os.Stat(binary.path); err != nil {
		return nil, err
	}
	return binary, nil
}

// Run runs the tests with flags such as -test.run. Failing tests are a result, not an error.
func (b *TestBinary) Run(args ...string) (Result, error) {
	return run(b.dir, nil, b.path, args...)
}

// build gives every subcommand the same flags, so that they share compiled packages.
// Without -trimpath the temporary folder's name would be in each key of the build cache.
func (m *Module) build(subcommand string, args ...string) error {
	race, err := Race()
	if err != nil {
		return err
	}
	flags := []string{subcommand, "-trimpath"}
	if race {
		flags = append(flags, "-race")
	}
	_, err = m.Go(slices.Concat(flags, args)...)
	return err
}
