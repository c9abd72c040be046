//go:build !withpools

package contract

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/internal/testmod"
	"github.com/poolgen/poolgen/internal/withpools"
)

// These flags are for the launcher alone.
var (
	pattern = flag.String("variants", "", "generate only the variants whose names match this `regexp`")
	keep    = flag.String("keep", "", "build the tests into this `file`, instead of running them")
)

func TestMain(*testing.M) {
	flag.Parse()
	withpools.Exit(launch())
}

func launch() error {
	chosen, err := chooseVariants()
	if err != nil {
		return err
	}
	files, err := generateVariants(chosen)
	if err != nil {
		return err
	}
	tests := withpools.Tests{SpecDirs: []string{"flowpools", "opspools", "typedpools"}, Files: files}
	if *keep != "" {
		return tests.Build(*keep)
	}
	return tests.Run(testFlags())
}

// chooseVariants takes a sample unless it is asked for more, since compiling them all takes minutes.
func chooseVariants() ([]variant.Variant, error) {
	wanted, err := regexp.Compile(*pattern)
	if err != nil {
		return nil, err
	}
	sampled := !testmod.Slow() && *pattern == "" && *keep == ""
	var chosen []variant.Variant
	for i, v := range variant.All() {
		if sampled && i%3 != 0 {
			continue
		}
		if wanted.MatchString(v.String()) {
			chosen = append(chosen, v)
		}
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("no variant matches %q; they are %q", *pattern, variant.All())
	}
	return chosen, nil
}

// generateVariants returns the files of package variant with the chosen pools, by path.
// A spec has to lie beside its package, so this works on a copy outside the checkout.
func generateVariants(chosen []variant.Variant) (map[string]string, error) {
	const dir = "variant"
	scratch, err := os.MkdirTemp("", "poolgen-variants-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	mod, err := testmod.New(scratch)
	if err != nil {
		return nil, err
	}
	if err := mod.CopyFS(dir, os.DirFS(dir)); err != nil {
		return nil, err
	}
	if err := mod.WriteFile(dir+"/poolgen.yaml", variant.Spec(chosen)); err != nil {
		return nil, err
	}
	if err := mod.WriteFile(dir+"/registered.go", variant.Registry(chosen)); err != nil {
		return nil, err
	}
	if err := mod.Generate(dir); err != nil {
		return nil, err
	}
	byName, err := mod.Files(dir)
	byPath := make(map[string]string)
	for name, content := range byName {
		byPath[filepath.Join(dir, name)] = content
	}
	return byPath, err
}

// testFlags returns the flags to pass on. A -cpu among them overrides the default, which comes first.
func testFlags() []string {
	flags := []string{"-test.cpu=4"}
	if testmod.Slow() {
		flags = []string{"-test.cpu=1,4"}
	}
	flag.Visit(func(f *flag.Flag) {
		if f.Name != "variants" {
			flags = append(flags, fmt.Sprintf("-%s=%s", f.Name, f.Value))
		}
	})
	return flags
}
