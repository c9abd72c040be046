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

// sketches has what the templates need to be told of other packages: the generic declarations
// that lead back to the templates' own types. Loading the real ones would take the go command.
var sketches = map[string]string{
	"atomic": `type Pointer[T any] struct{}; func (*Pointer[T]) Load() *T`,
	"poolimpl": `type Blocked[J any] struct{}; func (*Blocked[J]) First() *J
		type Calls[F, R any] struct{}; func (*Calls[F, R]) Get() *struct{ Future F }`,
}

// sketcher imports packages of which most is unknown.
type sketcher struct{}

// errSketch makes go/types pass over the names that a package lacks.
var errSketch = errors.New("only a sketch")

func (sketcher) Import(importPath string) (*types.Package, error) {
	name, fset := path.Base(strings.TrimSuffix(importPath, "/v2")), token.NewFileSet()
	file, err := parser.ParseFile(fset, "", "package "+name+"\n"+sketches[name], parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	pkg, err := (&types.Config{IgnoreFuncBodies: true}).Check(importPath, fset, []*ast.File{file}, nil)
	return pkg, errors.Join(err, errSketch)
}
