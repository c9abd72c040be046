package spec

import (
	"errors"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/scanner"
	"go/token"
	"strings"

	"golang.org/x/mod/module"
	"gopkg.in/yaml.v3"
)

// The values read here are copied into Go source, so each must be exactly the
// piece of syntax that its key stands for.

func (r *reader) goType(f field) Text { return r.expression(f, "a Go type", isType) }

func (r *reader) goFunc(f field) Text {
	if f.value != nil && strings.HasPrefix(f.value.Value, "*") {
		r.diags.Errorf(r.pos(f.value), "%s needs parentheses around a pointer receiver; write it like (*Service).run", f.key.path)
		return Text{}
	}
	return r.expression(f, "the name of a function or method", isFuncName)
}

func (r *reader) expression(f field, wanted string, fits func(ast.Expr) bool) Text {
	s, ok := r.scalar(f)
	if !ok {
		return Text{}
	}
	pos := r.pos(f.value)
	if len(s) > maxExprBytes {
		r.diags.Errorf(pos, "%s is longer than %d bytes; declare it in Go and give its name", f.key.path, maxExprBytes)
		return Text{}
	}
	switch expr := r.parseExpr(s); {
	case expr == nil && f.inFlow && f.value.Style == 0 && strings.Count(s, "(") > strings.Count(s, ")"):
		r.diags.Errorf(pos, "%s is cut short at %s, since a comma ends a value between { and }; put the whole value in quotes", f.key.path, quote(s))
	case expr == nil || !fits(expr):
		r.diags.Errorf(pos, "%s must be %s, not %s; write it like %s", f.key.path, wanted, quote(s), f.key.sample())
	default:
		extra := stowaway(s, expr)
		if extra == "" {
			return Text{Value: s, Pos: pos}
		}
		r.diags.Errorf(pos, "%s cannot hold %s; remove it, or declare the type in Go and give its name", f.key.path, extra)
	}
	return Text{}
}

// parseExpr returns nil if source is not a Go expression.
func (r *reader) parseExpr(source string) ast.Expr {
	if r.unparsable[source] {
		return nil
	}
	expr, err := parser.ParseExpr(source)
	if err != nil {
		r.unparsable[source] = true
		return nil
	}
	return expr
}

// isType reports whether e has the form of a type.
func isType(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.StarExpr:
		return isType(e.X)
	case *ast.ArrayType, *ast.MapType, *ast.ChanType, *ast.FuncType, *ast.StructType, *ast.InterfaceType:
		return true
	default:
		return isFuncName(e) // a named type has the same form
	}
}

// isFuncName reports whether e is a name, perhaps qualified by a package or a
// receiver and perhaps instantiated.
func isFuncName(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e.Name != "_"
	case *ast.SelectorExpr:
		if pointer, ok := ast.Unparen(e.X).(*ast.StarExpr); ok {
			return isFuncName(pointer.X)
		}
		return isFuncName(e.X)
	case *ast.IndexExpr:
		return isFuncName(e.X)
	case *ast.IndexListExpr:
		return isFuncName(e.X)
	default:
		return false
	}
}

// stowaway names what, in an expression that parses, could carry statements or
// a directive into the output. It returns "" if there is nothing.
func stowaway(source string, expr ast.Expr) string {
	for n := range ast.Preorder(expr) {
		switch n := n.(type) {
		case *ast.FuncLit:
			return "a function body"
		case *ast.BasicLit:
			// go generate obeys a line that looks like its directive even inside a string.
			if strings.Contains(n.Value, "\n") {
				return "a string of several lines"
			}
		}
	}
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), []byte(source), nil, scanner.ScanComments)
	for {
		switch _, tok, _ := s.Scan(); tok {
		case token.COMMENT:
			return "a Go comment"
		case token.EOF:
			// The scanner skips a leading BOM, which is illegal anywhere else in a file.
			if strings.HasPrefix(source, "\ufeff") {
				return "a byte order mark"
			}
			return ""
		}
	}
}

func isPackageName(s string) bool { return token.IsIdentifier(s) && s != "_" }

func (r *reader) packageName(f field) Text {
	s, ok := r.scalar(f)
	if !ok {
		return Text{}
	}
	if !isPackageName(s) {
		r.diags.Errorf(r.pos(f.value), "package must be a Go package name, not %s; write it like %s", quote(s), f.key.sample())
		return Text{}
	}
	return Text{Value: s, Pos: r.pos(f.value)}
}

func (r *reader) qualifier(name *yaml.Node) Text {
	if !isPackageName(name.Value) {
		r.diags.Errorf(r.pos(name), "an import's qualifier must be a Go identifier, not %s; write it like %s", quote(name.Value), importKey.sample())
		return Text{}
	}
	return Text{Value: name.Value, Pos: r.pos(name)}
}

func (r *reader) importPath(f field) Text {
	s, ok := r.scalar(f)
	if !ok {
		return Text{}
	}
	if err := module.CheckImportPath(s); err != nil {
		if invalid, ok := errors.AsType[*module.InvalidPathError](err); ok {
			err = invalid.Err // without the path, which may be long
		}
		r.diags.Errorf(r.pos(f.value), "%s is not an import path (%s); write it like %s", quote(s), clip(err.Error()), f.key.sample())
		return Text{}
	}
	return Text{Value: s, Pos: r.pos(f.value)}
}

func (r *reader) buildConstraint(f field) Text {
	s, ok := r.scalar(f)
	if !ok {
		return Text{}
	}
	pos := r.pos(f.value)
	// yaml.v3 drops a lone ! without a trace, which would invert "! windows".
	if strings.HasPrefix(r.sourceFrom(pos), "! ") {
		r.diags.Errorf(pos, `YAML reads "!" as a tag; put the whole value in quotes`)
		return Text{}
	}
	line, err := normaliseConstraint(s)
	if err == nil {
		_, err = normaliseConstraint(line) // !(!a) is printed as !!a, which Go refuses
	}
	if err != nil {
		r.diags.Errorf(pos, "build is not a //go:build expression (%s); write it like %s", clip(err.Error()), f.key.sample())
		return Text{}
	}
	return Text{Value: line, Pos: pos}
}

func normaliseConstraint(s string) (string, error) {
	expr, err := constraint.Parse("//go:build " + strings.Join(strings.Fields(s), " "))
	if err != nil {
		return "", err
	}
	return expr.String(), nil
}
