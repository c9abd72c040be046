package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/poolgen/poolgen/gen"
)

// request is the command line of generate and check.
type request struct {
	paths   []string
	tags    string
	verbose bool
}

func parseRequest(args []string) (request, error) {
	var r request
	flags := newFlags()
	flags.StringVar(&r.tags, "tags", "", "")
	flags.BoolVar(&r.verbose, "v", false, "")
	if err := flags.Parse(args); err != nil {
		return r, seeHelp(err)
	}
	if r.paths = flags.Args(); len(r.paths) == 0 {
		r.paths = []string{"."}
	}
	if i := slices.IndexFunc(r.paths, func(path string) bool { return strings.HasPrefix(path, "-") }); i >= 0 {
		return r, seeHelp(fmt.Errorf("%s: flags go before the paths", r.paths[i]))
	}
	return r, nil
}

// operands returns the arguments of a command that has no flags but -h.
func operands(args []string, most int, usage string) ([]string, error) {
	flags := newFlags()
	if err := flags.Parse(args); err != nil {
		return nil, seeHelp(err)
	}
	if flags.NArg() > most {
		return nil, fmt.Errorf("too many arguments; usage: poolgen %s", usage)
	}
	return flags.Args(), nil
}

func newFlags() *flag.FlagSet {
	flags := flag.NewFlagSet("poolgen", flag.ContinueOnError)
	flags.SetOutput(io.Discard) // main prints the error, and help describes the flags
	return flags
}

func seeHelp(err error) error { return fmt.Errorf("%w; see poolgen help", err) }

// plan prints the diagnostics of the specs, and returns the changes that they call for.
func (r request) plan() ([]gen.Change, error) {
	changes, diags, err := gen.Plan(r.paths, r.tags)
	for _, d := range diags {
		fmt.Fprintln(os.Stderr, d)
	}
	if err == nil && diags.HasErrors() {
		err = errReported
	}
	return changes, err
}
