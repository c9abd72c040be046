package golden

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/poolgen/poolgen/internal/testmod"
)

// suite is the accepted cases, generated.
type suite struct {
	mod   *testmod.Module
	cases []acceptedCase
}

type acceptedCase struct {
	folder
	written map[string]string
	stderr  string
}

func (c acceptedCase) hasScenarios() bool {
	_, ok := c.inputs["scenarios.go"]
	return ok
}

var acceptedSuite = sync.OnceValues(func() (*suite, error) {
	mod, folders, err := stage("accepted")
	if err != nil {
		return nil, err
	}
	// The module cannot import an internal package of the checkout, so it gets a copy.
	if err := mod.CopyFS("script", os.DirFS("script")); err != nil {
		return nil, err
	}

	args := []string{"generate"}
	for _, f := range folders {
		args = append(args, f.dir())
	}
	result, err := mod.Poolgen(".", args...)
	if err != nil {
		return nil, err
	}
	if err := result.Err(); err != nil {
		return nil, err
	}
	if result.Stdout != "" {
		return nil, fmt.Errorf("poolgen is not silent on success: %s", result.Stdout)
	}

	s := &suite{mod: mod}
	for _, f := range folders {
		files, changed, err := f.changes(mod)
		if err != nil {
			return nil, err
		}
		c := acceptedCase{folder: f, written: make(map[string]string)}
		for _, name := range changed {
			c.written[name] = files[name]
		}
		s.cases = append(s.cases, c)
	}
	return s, s.shareOutWarnings(result.Stderr)
})

// shareOutWarnings gives each case its lines of the one command's standard error,
// as they would read had the command run in the case's folder.
func (s *suite) shareOutWarnings(stderr string) error {
	prefix := func(c acceptedCase) string { return filepath.FromSlash(c.dir() + "/") }
	for line := range strings.Lines(stderr) {
		i := slices.IndexFunc(s.cases, func(c acceptedCase) bool { return strings.HasPrefix(line, prefix(c)) })
		if i < 0 {
			return fmt.Errorf("poolgen printed a line about no case: %s", line)
		}
		s.cases[i].stderr += strings.TrimPrefix(line, prefix(s.cases[i]))
	}
	return nil
}

var vetAccepted = sync.OnceValue(func() error {
	s, err := acceptedSuite()
	if err != nil {
		return err
	}
	return s.mod.Vet("./accepted/...")
})

// scenarioBinary links every accepted case into one test binary.
var scenarioBinary = sync.OnceValues(func() (*testmod.TestBinary, error) {
	s, err := acceptedSuite()
	if err != nil {
		return nil, err
	}
	var imports, table strings.Builder
	for i, c := range s.cases {
		alias := "_"
		if c.hasScenarios() {
			alias = fmt.Sprint("case", i)
			fmt.Fprintf(&table, "\t%q: %s.Scenarios,\n", c.name, alias)
		}
		fmt.Fprintf(&imports, "\t%s %q\n", alias, testmod.Path+"/"+c.dir())
	}
	if err := s.mod.WriteFile("player/player_test.go", fmt.Sprintf(playerSource, &imports, &table)); err != nil {
		return nil, err
	}
	return s.mod.BuildTest("player")
})

const playerSource = `package player

import (
	"flag"
	"os"
	"testing"

	"` + testmod.Path + `/script"
%s)

var cases = map[string][]script.Scenario{
%s}

var (
	name       = flag.String("case", "", "the case to play")
	transcript = flag.String("transcript", "", "the file to write")
)

func TestCase(t *testing.T) {
	file, err := os.Create(*transcript)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	script.Play(t, file, cases[*name])
}
`
