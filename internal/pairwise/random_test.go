package pairwise

import (
	"flag"
	"fmt"
	"go/scanner"
	"go/token"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/poolgen/poolgen/internal/testmod"
	"github.com/poolgen/poolgen/templates"
)

var (
	randomSeed = flag.Uint64("seed", 1, "the seed of the random specs")
	specs      = flag.Int("specs", 100, "how many random specs to draw")
)

func TestAcceptedSpecsTypeCheck(t *testing.T) {
	t.Parallel()
	mod, err := testmod.New(t.TempDir())
	check(t, err)
	random, words := rand.New(rand.NewPCG(*randomSeed, 0)), templateWords(t)
	drawn := make(map[string]string)
	for i := range *specs {
		files := randomPackage(t, random, words)
		for name, content := range files {
			check(t, mod.WriteFile(folder(i)+"/"+name, content))
		}
		drawn[folder(i)] = files["poolgen.yaml"] + files["user.go"]
	}

	// One bad spec stops them all, so those that are refused have to go first.
	result, err := mod.Poolgen(".", "./...")
	check(t, err)
	for line := range strings.Lines(result.Stderr) {
		if match := diagnostic.FindStringSubmatch(line); match == nil {
			t.Fatalf("not a positioned message: %s", line)
		} else if match[2] == "" {
			delete(drawn, match[1])
			check(t, os.RemoveAll(filepath.Join(mod.Dir, match[1])))
		}
	}
	t.Logf("%d of %d specs are accepted", len(drawn), *specs)
	if len(drawn) < *specs/3 || len(drawn) == *specs {
		t.Fatalf("that is too lopsided to show much:\n%s", result.Stderr)
	}

	check(t, mod.Generate("./..."))
	if _, err := mod.Go("vet", "-trimpath", "-assign", "./..."); err != nil {
		t.Error(err)
		for name, text := range drawn {
			if strings.Contains(err.Error(), name+"/") {
				t.Logf("%s:\n%s", name, text)
			}
		}
	}
}

var (
	diagnostic = regexp.MustCompile(`^(pool\d+).poolgen\.yaml:\d+:\d+: (warning: )?`)
	// userNames matches the package-level names that sourceFiles declares, and its fields.
	userNames = regexp.MustCompile(`\b(Job|Report|Conn|Service|Rank|Bytes|handle|account|identify|weigh|\w+Callback)\b`)
)

// randomPackage breaks a rule of the options now and then, and gives the user's
// types, functions and variables names that the engines use too.
func randomPackage(t *testing.T, random *rand.Rand, words []string) map[string]string {
	r := []model{withoutFlow, options}[random.IntN(2)].fill(row{}, nil, random)
	if random.IntN(3) == 0 {
		f := options.factors[random.IntN(len(options.factors))]
		r[f.name] = f.values[random.IntN(len(f.values))]
	}
	if r["handler"] == "passed" {
		// The spec says nothing of that one, so no other signature could be refused.
		r["handler ctx"], r["handler error"] = "ctx", "error"
	}
	if r["handler"] == "state method" && !r.has("workers.state") {
		// Without a state, the method's type is simply the constructor's receiver.
		r["handler"] = "receiver method"
	}
	files, err := sourceFiles(r)
	check(t, err)

	unused := slices.Clone(words)
	random.Shuffle(len(unused), func(i, j int) { unused[i], unused[j] = unused[j], unused[i] })
	draw := func() (word string) {
		word, unused = unused[0], unused[1:]
		return word
	}
	renamed := make(map[string]string)
	for _, name := range []string{"user.go", "poolgen.yaml"} {
		files[name] = userNames.ReplaceAllStringFunc(files[name], func(old string) string {
			if renamed[old] == "" {
				renamed[old] = draw()
			}
			return renamed[old]
		})
	}
	for range 40 {
		files["user.go"] += fmt.Sprintf("var %s struct{}\n", draw())
	}
	return files
}

// templateWords returns the identifiers of the engines, but for those that would
// break the user's own code.
func templateWords(t *testing.T) []string {
	words := make(map[string]bool)
	check(t, fs.WalkDir(templates.Files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		source, err := fs.ReadFile(templates.Files, path)
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile(path, -1, len(source)), source, nil, 0)
		for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
			if kind == token.IDENT {
				words[text] = true
			}
		}
		return err
	}))
	for _, word := range strings.Fields("_ init main Open any context error int string time uint64") {
		delete(words, word)
	}
	return slices.Sorted(maps.Keys(words))
}
