package resolve

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"github.com/poolgen/poolgen/spec"
)

// scope evaluates the Go expressions of one spec within its package.
type scope struct {
	file   *spec.File
	folder *folder
	module *module
	prog   *program
	unit   *unit
	diags  *spec.Diagnostics

	expressions map[spec.Text]*expression // nil for one with an error

	aliases           []alias // those that the output may use, best first; empty on a first attempt
	metUnnameableType bool    // the output needs a type that the package cannot name without an alias
}

// expression is a parsed value of the spec.
type expression struct {
	text    spec.Text
	syntax  ast.Expr
	imports fileImports // one package for each of its qualifiers
}

// newScope parses the spec's expressions and tells prog what they need.
func newScope(file *spec.File, f *folder, m *module, prog *program, u *unit, diags *spec.Diagnostics) *scope {
	s := &scope{
		file:        file,
		folder:      f,
		module:      m,
		prog:        prog,
		unit:        u,
		diags:       diags,
		expressions: make(map[spec.Text]*expression),
	}
	prog.parse(u)
	for _, pool := range file.Pools {
		if pool.Kind == spec.ForkJoin {
			prog.need(u, pool.Names.Scope)
		}
		for _, text := range goValues(pool) {
			s.expressions[text] = s.parse(text)
		}
	}
	return s
}

// goValues returns the types and functions that a pool's keys give.
func goValues(pool *spec.Pool) []spec.Text {
	workers, hooks := pool.Workers, pool.Hooks
	return slices.DeleteFunc([]spec.Text{
		pool.Task, pool.Result, pool.Handler, pool.Queue.By, pool.Flow.Coalesce.By, pool.Flow.Weight.By,
		workers.State, workers.Start, workers.Stop,
		hooks.Before, hooks.After, hooks.Error, hooks.Drop, hooks.Reject, hooks.Retry, hooks.Terminated,
	}, func(text spec.Text) bool { return !text.IsSet() })
}

// errorf reports an error once, though an import or a YAML anchor may serve many pools.
func (s *scope) errorf(pos spec.Pos, format string, args ...any) {
	d := spec.Diagnostic{Pos: pos, Message: fmt.Sprintf(format, args...)}
	if !slices.Contains(*s.diags, d) {
		*s.diags = append(*s.diags, d)
	}
}

func (s *scope) pkg() *types.Package { return s.prog.check(s.unit) }

// parse parses a value of the spec and marks what it refers to as needed. It returns nil after an
// error. Package spec has already refused function bodies and comments.
func (s *scope) parse(text spec.Text) *expression {
	syntax, err := parser.ParseExprFrom(s.prog.fset, "", text.Value, parser.SkipObjectResolution)
	if err != nil {
		s.errorf(text.Pos, "%v", err)
		return nil
	}
	e := &expression{text: text, syntax: ast.Unparen(syntax), imports: make(fileImports)}
	if !s.bindQualifiers(e) {
		return nil
	}
	s.prog.needReferences(s.unit, e.syntax, e.imports)
	return e
}

// declareQualifiers gives each expression a scope of its own, like a file's,
// which types.CheckExpr finds by position.
func (s *scope) declareQualifiers() {
	for _, e := range s.expressions {
		if e == nil {
			continue
		}
		inner := types.NewScope(s.pkg().Scope(), e.syntax.Pos(), e.syntax.End(), "")
		for name, metas := range e.imports {
			inner.Insert(types.NewPkgName(e.syntax.Pos(), s.pkg(), name, s.prog.check(s.prog.unit(metas[0]))))
		}
	}
}

// evaluate type-checks node, which is e or a part of it.
func (s *scope) evaluate(e *expression, node ast.Expr) (value types.TypeAndValue, ok bool) {
	info := &types.Info{Types: make(map[ast.Expr]types.TypeAndValue), Uses: make(map[*ast.Ident]types.Object)}
	err := types.CheckExpr(s.prog.fset, s.pkg(), e.syntax.Pos(), node, info)
	if err != nil {
		if typeError, ok := errors.AsType[types.Error](err); ok {
			err = errors.New(oneLine(typeError.Msg))
		}
		s.errorf(e.text.Pos, "%v%s", err, s.undefinedHint(err.Error()))
		return value, false
	}
	for part := range ast.Preorder(node) {
		name, _ := part.(*ast.Ident)
		if obj := info.Uses[name]; obj != nil && isUnknown(obj.Type()) {
			if cause, ok := s.prog.whyUnknown(obj); ok {
				s.errorf(e.text.Pos, "the declaration of %s has an error: %s", name.Name, cause)
				return value, false
			}
		}
	}
	return info.Types[node], true
}

// undefinedHint explains a type checker's message about a name that the user
// can see in the folder.
func (s *scope) undefinedHint(message string) string {
	name, ok := strings.CutPrefix(message, "undefined: ")
	if !ok {
		return ""
	}
	if qualifier, _, isQualified := strings.Cut(name, "."); isQualified {
		if hint := s.standardHint(qualifier); hint != "" {
			return hint
		}
	}
	if pos, ok := s.folder.declared[name]; ok {
		file := filepath.Base(pos.Filename)
		if strings.HasSuffix(file, "_test.go") {
			return fmt.Sprintf("; it is declared in %s, and a pool cannot depend on a test file", file)
		}
		return fmt.Sprintf("; it is declared in %s, which build constraints exclude%s", file, buildHint(s.folder.builds.names[name]))
	}
	if hint := s.dotImportHint(name); hint != "" {
		return hint
	}
	if list, ok := errors.AsType[scanner.ErrorList](s.unit.syntaxError); ok {
		at := list[0].Pos
		return fmt.Sprintf("; the package has a syntax error at %s:%d:%d", filepath.Base(at.Filename), at.Line, at.Column)
	}
	return ""
}

// typeOf evaluates node as the type of a variable, or returns nil.
func (s *scope) typeOf(e *expression, node ast.Expr) types.Type {
	// As an element type it cannot be a value, a constraint or a bare generic type.
	slice, ok := s.evaluate(e, &ast.ArrayType{Lbrack: node.Pos(), Elt: node})
	if !ok {
		return nil
	}
	if slice, ok := slice.Type.(*types.Slice); ok {
		return slice.Elem()
	}
	return types.Typ[types.Invalid]
}

// show spells t for a message.
func (s *scope) show(t types.Type) string {
	return types.TypeString(t, func(pkg *types.Package) string {
		if pkg == s.pkg() {
			return ""
		}
		return s.importOf(pkg.Path(), pkg.Name()).Qualifier
	})
}

// importOf describes a package that no expression of the spec leads to directly.
func (s *scope) importOf(path, name string) *Import {
	for _, imp := range s.file.Imports {
		if imp.Path.Value == path {
			return &Import{Path: path, Name: name, Qualifier: imp.Qualifier.Value}
		}
	}
	return &Import{Path: path, Name: name, Qualifier: name}
}
