package resolve

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
)

// check type-checks the needed declarations of u, once. The recursion ends
// because go/packages drops the import that would close a cycle.
func (p *program) check(u *unit) *types.Package {
	if u.meta.PkgPath == "unsafe" {
		return types.Unsafe
	}
	if u.types != nil {
		return u.types
	}
	for _, file := range u.files {
		file.Decls = slices.DeleteFunc(file.Decls, func(decl ast.Decl) bool {
			group, ok := decl.(*ast.GenDecl)
			isImport := ok && group.Tok == token.IMPORT
			return !isImport && !u.kept[decl]
		})
	}
	config := &types.Config{
		IgnoreFuncBodies: true,
		FakeImportC:      true,
		Importer:         importer{p, u},
		Error: func(err error) {
			if typeError, ok := errors.AsType[types.Error](err); ok && !typeError.Soft {
				u.typeErrors = append(u.typeErrors, typeError)
			}
		},
	}
	u.types = types.NewPackage(u.meta.PkgPath, u.meta.Name)
	_ = types.NewChecker(config, p.fset, u.types, nil).Files(u.files) // config.Error has seen the error
	return u.types
}

// importer resolves the imports of one unit.
type importer struct {
	prog *program
	from *unit
}

func (i importer) Import(path string) (*types.Package, error) {
	meta := i.from.meta.Imports[path]
	if meta == nil {
		return nil, errors.New("import cycle")
	}
	if err := whyMissing(meta); err != nil {
		return nil, err
	}
	return i.prog.check(i.prog.unit(meta)), nil
}

// isUnknown reports whether the type checker could not work t out: it comes
// from C, or from code with errors.
func isUnknown(t types.Type) bool {
	return t == nil || t.Underlying() == types.Typ[types.Invalid]
}

// whyUnknown returns the error that left obj without a type. A type from C has none.
func (p *program) whyUnknown(obj types.Object) (cause string, ok bool) {
	if obj.Pkg() == nil || p.units[obj.Pkg().Path()] == nil {
		return "", false
	}
	declared := p.fset.Position(obj.Pos())
	for _, err := range p.units[obj.Pkg().Path()].typeErrors {
		at := p.fset.Position(err.Pos)
		// The uses of a package that failed to load raise no errors of their own.
		related := at.Line == declared.Line || strings.HasPrefix(err.Msg, "could not import")
		if at.Filename == declared.Filename && related {
			cause = fmt.Sprintf("%s:%d:%d: %s", filepath.Base(at.Filename), at.Line, at.Column, oneLine(err.Msg))
		}
	}
	return cause, cause != ""
}
