package manual

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"

	"github.com/poolgen/poolgen/internal/testmod"
)

const poolgen = "github.com/poolgen/poolgen"

// importable are the packages that an example may name.
var importable = []string{
	"context", "crypto/sha256", "errors", "fmt", "image", "log/slog", "net", "net/http", "net/url", "os", "os/signal",
	"slices", "sync", "sync/atomic", "syscall", "testing", "testing/synctest", "time",
	poolgen + "/runtime/pools", poolgen + "/contrib/poolnats", poolgen + "/contrib/poolprom",
	poolgen + "/contrib/poolotel", poolgen + "/contrib/pooldebug",
	"go.opentelemetry.io/otel", "go.opentelemetry.io/otel/attribute", "go.opentelemetry.io/otel/trace",
	"github.com/nats-io/nats.go/jetstream",
	"github.com/prometheus/client_golang/prometheus",
	"github.com/prometheus/client_golang/prometheus/promhttp",
}

// wholeFile matches the start of a block that is a whole file, and captures the file's name.
var wholeFile = regexp.MustCompile(`^// (\w+\.go)\n`)

type example struct {
	dir, spec string
	code      string            // declarations without their imports
	files     map[string]string // whole files by name
}

func examplesOf(t *testing.T, p page) (examples []example) {
	for _, block := range fencedBlock.FindAllStringSubmatch(p.text, -1) {
		switch language, text := block[1], block[2]; language {
		case "yaml":
			dir := fmt.Sprintf("%s/%d", strings.TrimSuffix(p.name, ".md"), len(examples)+1)
			examples = append(examples, example{dir: dir, spec: text, files: map[string]string{}})
		case "go":
			if len(examples) == 0 {
				t.Fatalf("%s has Go code before any spec", p.name)
			}
			current := &examples[len(examples)-1]
			if match := wholeFile.FindStringSubmatch(text); match != nil {
				current.files[match[1]] = text
			} else {
				current.code += "\n" + text
			}
			if len(current.files) > 0 && current.code != "" {
				t.Fatalf("%s has both whole files and bare declarations", current.dir)
			}
		}
	}
	return examples
}

// goFiles returns the example's Go files by name.
func (e example) goFiles() map[string]string {
	switch {
	case len(e.files) > 0:
		return e.files
	case strings.Contains(e.code, "\nfunc Test"):
		return map[string]string{"doc.go": "package example\n", "example_test.go": e.source()}
	default:
		return map[string]string{"example.go": e.source()}
	}
}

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
	for _, p := range readPages(t) {
		for _, e := range examplesOf(t, p) {
			check(t, mod.WriteFile(e.dir+"/poolgen.yaml", e.spec))
			for name, source := range e.goFiles() {
				check(t, mod.WriteFile(e.dir+"/"+name, source))
			}
		}
	}
	check(t, mod.CopyFS(".", os.DirFS("testdata")))

	generated, err := mod.Poolgen(".", "./...")
	check(t, err)
	check(t, generated.Err())
	if generated.Stderr != "" {
		t.Errorf("a spec draws a warning:\n%s", generated.Stderr)
	}
	check(t, mod.Vet("./..."))
	check(t, mod.Test(packagesWithTests(t, mod)...))
}

// packagesWithTests leaves out the other packages, which vet has checked and need not be compiled.
func packagesWithTests(t *testing.T, mod *testmod.Module) (packages []string) {
	names, err := fs.Glob(os.DirFS(mod.Dir), "docs/*/*/*_test.go")
	check(t, err)
	for _, name := range names {
		packages = append(packages, "./"+path.Dir(name))
	}
	return slices.Compact(packages)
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
