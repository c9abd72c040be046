package manual

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"

	"github.com/poolgen/poolgen/internal/testmod"
)

const poolgen = "github.com/poolgen/poolgen"

// importable are the packages that an example may name.
var importable = []string{
	"context", "crypto/sha256", "errors", "fmt", "image", "log/slog", "net", "net/http", "os", "os/signal", "slices",
	"sync/atomic", "syscall", "testing", "testing/synctest", "time",
	poolgen + "/runtime/pools", poolgen + "/contrib/poolnats", poolgen + "/contrib/poolprom",
	poolgen + "/contrib/poolotel", poolgen + "/contrib/pooldebug",
	"go.opentelemetry.io/otel", "go.opentelemetry.io/otel/attribute", "go.opentelemetry.io/otel/trace",
	"github.com/nats-io/nats.go/jetstream",
	"github.com/prometheus/client_golang/prometheus",
	"github.com/prometheus/client_golang/prometheus/promhttp",
}

type example struct{ dir, spec, code string }

func examplesOf(t *testing.T, p page) (examples []example) {
	for _, block := range fencedBlock.FindAllStringSubmatch(p.text, -1) {
		switch language, text := block[1], block[2]; language {
		case "yaml":
			dir := fmt.Sprintf("%s/%d", strings.TrimSuffix(p.name, ".md"), len(examples)+1)
			examples = append(examples, example{dir: dir, spec: text})
		case "go":
			if len(examples) == 0 {
				t.Fatalf("%s has Go code before any spec", p.name)
			}
			examples[len(examples)-1].code += "\n" + text
		}
	}
	return examples
}

func (e example) isTest() bool { return strings.Contains(e.code, "\nfunc Test") }

func (e example) source() string {
	source := "package example\n\n"
	for _, imported := range importable {
		if regexp.MustCompile(`[^\w.]` + path.Base(imported) + `\.[A-Z]`).MatchString(e.code) {
			source += fmt.Sprintf("import %q\n", imported)
		}
	}
	return source + e.code
}

func TestExamples(t *testing.T) {
	mod := newModule(t)
	var tests []string
	for _, p := range readPages(t) {
		for _, e := range examplesOf(t, p) {
			check(t, mod.WriteFile(e.dir+"/poolgen.yaml", e.spec))
			check(t, mod.WriteFile(e.dir+"/doc.go", "package example\n"))
			name := "/example.go"
			if e.isTest() {
				name, tests = "/example_test.go", append(tests, "./"+e.dir)
			}
			check(t, mod.WriteFile(e.dir+name, e.source()))
		}
	}

	generated, err := mod.Poolgen(".", "./...")
	check(t, err)
	check(t, generated.Err())
	if generated.Stderr != "" {
		t.Errorf("a spec draws a warning:\n%s", generated.Stderr)
	}
	check(t, mod.Vet("./..."))
	check(t, mod.Test(tests...))
}

// newModule returns a module that can also import the integrations, as their example does.
func newModule(t *testing.T) *testmod.Module {
	mod, err := testmod.New(t.TempDir())
	check(t, err)
	read := func(name string) string {
		content, err := fs.ReadFile(checkout, "contrib/"+name)
		check(t, err)
		return string(content)
	}
	check(t, mod.WriteFile("go.mod", read("example/go.mod")))
	check(t, mod.WriteFile("go.sum", read("example/go.sum")+read("poolotel/go.sum")))
	root, err := filepath.Abs("../..")
	check(t, err)
	edit := []string{
		"mod", "edit", "-module=" + testmod.Path,
		"-require=" + poolgen + "/contrib/pooldebug@v0.0.0",
		"-require=" + poolgen + "/contrib/poolotel@v0.0.0",
	}
	// The example does not use poolotel, and so lacks its requirements.
	otelModule, err := modfile.Parse("go.mod", []byte(read("poolotel/go.mod")), nil)
	check(t, err)
	for _, required := range otelModule.Require {
		edit = append(edit, "-require="+required.Mod.String())
	}
	for _, dir := range []string{"", "/contrib/pooldebug", "/contrib/poolnats", "/contrib/poolotel", "/contrib/poolprom"} {
		edit = append(edit, "-replace="+poolgen+dir+"="+filepath.Join(root, dir))
	}
	_, err = mod.Go(edit...)
	check(t, err)
	return mod
}
