package specialise

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"strings"
)

// sketches holds an outline of each package that the templates import, by name. Loading the real
// packages would take the go command. An outline needs only the declarations that lead
// back to the templates' own types, so most are empty.
var sketches = map[string]string{
	"atomic": `type Pointer[T any] struct{}; func (*Pointer[T]) Load() *T`,
	"poolimpl": `type Calls[F, R any] struct{}; func (*Calls[F, R]) Get() *struct{ Future F }
		type Canceler interface{ Cancel() bool }`,
}

// sketcher is a types.Importer that gives each package's outline in place of the package.
type sketcher struct{}

// errSketch comes with every import. After a failed import, go/types does not report the names
// that the package lacks.
var errSketch = errors.New("only a sketch")

func (sketcher) Import(importPath string) (*types.Package, error) {
	name := path.Base(strings.TrimSuffix(importPath, "/v2"))
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", "package "+name+"\n"+sketches[name], parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	config := &types.Config{IgnoreFuncBodies: true}
	pkg, err := config.Check(importPath, fset, []*ast.File{file}, nil)
	return pkg, errors.Join(err, errSketch)
}
