package emit

import (
	"fmt"
	"go/scanner"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/poolgen/poolgen/gen/internal/resolve"
	"github.com/poolgen/poolgen/gen/internal/specialise"
	"github.com/poolgen/poolgen/spec"
)

// longestInlineType is the length above which a type gets an alias, which then reads better.
const longestInlineType = 40

// builtinSubstitutes names the functions of the runtime that replace a predeclared one, if the
// user's package hides that with a declaration of its own.
var builtinSubstitutes = map[string]string{"len": "Len", "delete": "Delete"}

// namer decides how one file spells each name, so that none collides with another or
// with those of the user's package.
type namer struct {
	imports
	pkg     *resolve.Package
	pool    *resolve.Pool
	aliased map[string]string // the types behind the placeholders that need an alias
	diags   spec.Diagnostics
}

func newNamer(pkg *resolve.Package, pool *resolve.Pool) *namer {
	n := &namer{pkg: pkg, pool: pool, aliased: map[string]string{}}
	n.imports = imports{isTaken: n.isPackageLevel, enginePaths: enginePaths(pkg), byPath: map[string]imported{}}
	return n
}

// report adds an error at the pool's key, unless it has been reported already.
func (n *namer) report(message string) {
	if !slices.ContainsFunc(n.diags, func(d spec.Diagnostic) bool { return d.Message == message }) {
		n.diags.Errorf(n.pool.Spec.Key.Pos, "%s", message)
	}
}

// isPackageLevel reports whether the user or one of the spec's pools may declare name.
func (n *namer) isPackageLevel(name string) bool {
	_, declared := n.pkg.Declared[name]
	return declared || slices.ContainsFunc(n.pkg.Spec.Pools, func(p *spec.Pool) bool {
		public := []string{p.Names.Pool, p.Names.Constructor, p.Names.Future, p.Names.Scope, p.Names.Fork}
		return slices.Contains(public, name) || strings.HasPrefix(name, p.Names.Prefix)
	})
}

// poolName returns the pool's name for a package-level name of the templates.
func (n *namer) poolName(name string) string {
	switch names := n.pool.Spec.Names; name {
	case "XPool":
		return names.Pool
	case "NewXPool":
		return names.Constructor
	case "XFuture":
		return names.Future
	case "XScope":
		return names.Scope
	case "XFork":
		return names.Fork
	default:
		return names.Prefix + strings.TrimPrefix(name, "xPool")
	}
}

// declare returns the pool's name for a package-level name of the templates, and reports an error
// if the user's package declares that too.
func (n *namer) declare(name string) string {
	name = n.poolName(name)
	if at, taken := n.pkg.Declared[name]; taken {
		n.report(fmt.Sprintf("the pool needs the name %s, which %s declares; rename one of them", name, fileAndLine(at)))
	}
	return name
}

// declareMethod reports an error at each hand-written method that collides with this generated one.
func (n *namer) declareMethod(method specialise.Field) {
	owner := n.poolName(method.Type)
	for _, at := range n.pkg.Methods[resolve.Method{Type: owner, Name: method.Name}] {
		pos := spec.Pos{File: at.Filename, Line: at.Line, Col: at.Column}
		n.diags.Errorf(pos, "poolgen generates the method %s.%s; rename this one, or delete it to use the generated one", owner, method.Name)
	}
}

func fileAndLine(at token.Position) string {
	return fmt.Sprintf("%s:%d", filepath.Base(at.Filename), at.Line)
}

// spell returns the file's text for a name that the templates use.
func (n *namer) spell(use specialise.Use) string {
	if use.IsImport {
		return n.enginePackage(use.Name)
	}
	if use.IsMember {
		return n.member(use.Name)
	}
	if types.Universe.Lookup(use.Name) != nil {
		return n.predeclared(use.Name)
	}
	text, isType := n.userType(use.Name)
	if !isType {
		return n.poolName(use.Name)
	}
	shadowed := slices.ContainsFunc(identifiers(text), func(name string) bool { return use.Locals[name] })
	// The handler's type stays written out, since callers of the constructor need to read it.
	tooLong := len(text) > longestInlineType && use.Name != "xPoolHandler"
	if shadowed || tooLong {
		n.aliased[use.Name] = text
		return n.declare(use.Name)
	}
	return text
}

// member spells an unexported field or method. It gives way to the package's own methods on the
// pool's types, so that only the exported names are reserved.
func (n *namer) member(name string) string {
	for name != "_" && n.userDeclaresMethod(name) {
		name += "_"
	}
	return name
}

// userDeclaresMethod reports whether a hand-written method of one of the pool's types has this name.
func (n *namer) userDeclaresMethod(name string) bool {
	names := n.pool.Spec.Names
	for _, owner := range []string{names.Pool, names.Future, names.Scope, names.Fork} {
		if owner != "" && len(n.pkg.Methods[resolve.Method{Type: owner, Name: name}]) > 0 {
			return true
		}
	}
	return false
}

// name returns the file's text for a name of the templates, at a place where no local can shadow it.
func (n *namer) name(name string) string { return n.spell(specialise.Use{Name: name}) }

func (n *namer) predeclared(name string) string {
	at, shadowed := n.pkg.Declared[name]
	if substitute, ok := builtinSubstitutes[name]; ok && shadowed {
		return n.enginePackage("poolimpl") + "." + substitute
	}
	if shadowed {
		n.report(fmt.Sprintf("the pool needs Go's own %s, which %s hides; rename that", name, fileAndLine(at)))
	}
	return name
}

// userType returns the type that a placeholder stands for, if it is one.
func (n *namer) userType(placeholder string) (string, bool) {
	switch placeholder {
	case "xPoolTask":
		return n.expr(n.pool.Task), true
	case "xPoolResult":
		if n.pool.Result == nil {
			return "struct{}", true
		}
		return n.expr(n.pool.Result), true
	case "xPoolFailure":
		if n.pool.Handler.ReturnsError {
			return n.name("error"), true
		}
		return "struct{}", true
	case "xPoolState":
		return n.expr(n.pool.State), true
	case "xPoolKey":
		if n.pool.Key == nil {
			return "struct{}", true
		}
		return n.expr(n.pool.Key), true
	case "xPoolReceiver":
		return n.expr(n.pool.Receiver), true
	case "xPoolHandler":
		return n.handlerType(), true
	}
	return "", false
}

// handlerType is the type of a handler that is given to the constructor.
func (n *namer) handlerType() string {
	params := []string{n.enginePackage("context") + ".Context"}
	results := n.name("error")
	if n.pool.State != nil {
		params = append(params, n.name("xPoolState"))
	}
	var many string
	if n.pool.Spec.Flow.Batch.Size > 0 {
		many = "[]"
	}
	if n.pool.Result != nil {
		results = "(" + many + n.name("xPoolResult") + ", " + results + ")"
	}
	params = append(params, many+n.name("xPoolTask"))
	return "func(" + strings.Join(params, ", ") + ") " + results
}

// expr spells an expression of the spec with this file's names for its packages.
func (n *namer) expr(expr resolve.Expr) string {
	var text strings.Builder
	for _, fragment := range expr {
		if fragment.Import != nil {
			text.WriteString(n.userPackage(*fragment.Import))
		}
		text.WriteString(fragment.Text)
	}
	return text.String()
}

// aliases declares the types that spell has abbreviated so far.
func (n *namer) aliases() *jen.Statement {
	decls := jen.Null()
	for _, placeholder := range slices.Sorted(maps.Keys(n.aliased)) {
		decls.Type().Id(n.poolName(placeholder)).Op("=").Id(n.aliased[placeholder]).Line().Line()
	}
	return decls
}

// identifiers returns the identifiers in a piece of Go source.
func identifiers(source string) []string {
	file := token.NewFileSet().AddFile("", -1, len(source))
	var s scanner.Scanner
	s.Init(file, []byte(source), nil, 0)
	var names []string
	for {
		_, tok, text := s.Scan()
		switch tok {
		case token.EOF:
			return names
		case token.IDENT:
			names = append(names, text)
		}
	}
}
