package gen

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"text/template"
	"unicode"

	"github.com/poolgen/poolgen/gen/internal/resolve"
	"github.com/poolgen/poolgen/spec"
)

//go:embed starter
var starterTemplates embed.FS

// starter is what the templates are given.
type starter struct {
	spec.Names
	Key     string // the pool's key in the spec
	Package string
	Command string // what the go:generate directive runs
	Task    string // the name of the task's type
	Handler string
}

// Starter returns a first spec for the current folder, with a pool of the given
// name, and a Go file with its handler and a directive that runs command. It fails
// rather than replace a file or declare a name twice.
func Starter(name, command string) ([]Change, error) {
	names, err := spec.NamesOf(name)
	if err != nil {
		return nil, err
	}
	// The suffix keeps a name such as LoadTest or Linux from being a build constraint.
	goFile := strings.TrimSuffix(names.File, "pool.gen.go") + "handler.go"
	for _, path := range append([]string{goFile}, specNames...) {
		if _, err := os.Lstat(path); err == nil {
			return nil, fmt.Errorf("%s exists already, and init overwrites nothing", path)
		}
	}
	packageName, declared, err := resolve.HandWritten(".")
	if err != nil {
		return nil, err
	}
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}

	s := starter{
		Names:   names,
		Key:     name,
		Package: cmp.Or(packageName, packageNameFor(dir)),
		Command: command,
		Task:    names.Base + "Task",
		Handler: "run" + strings.TrimSuffix(names.Constructor[len("new"):], "Pool"),
	}
	for _, id := range []string{s.Task, s.Handler, s.Pool, s.Constructor, s.Future} {
		if at, taken := declared[id]; taken {
			return nil, fmt.Errorf("%s declares %s already; choose another name with \"init NAME\"", at, id)
		}
	}
	specFile, specErr := s.render(specNames[0], "poolgen.yaml.tmpl")
	handlerFile, handlerErr := s.render(goFile, "handler.go.tmpl")
	return []Change{specFile, handlerFile}, errors.Join(specErr, handlerErr)
}

func (s starter) render(path, templateName string) (Change, error) {
	var content bytes.Buffer
	err := template.Must(template.ParseFS(starterTemplates, "starter/"+templateName)).Execute(&content, s)
	return Change{Path: path, New: content.Bytes()}, err
}

// packageNameFor names a package after its folder. It is never main, which would
// not build without a function of that name.
func packageNameFor(dir string) string {
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, filepath.Base(dir))
	if !token.IsIdentifier(name) || name == "main" {
		return "jobs"
	}
	return name
}
