package specialise

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
	"sync"
)

const packageClause = "package engine\n"

// piece is a file with one declaration, or none once that is cut. Pools differ in few
// of their declarations, so they share pieces, which never change.
type piece struct {
	text string
	file *ast.File

	// What prune looks at, again and again.
	receiver, name string          // as declared returns them
	mentions       map[string]int  // of each identifier
	selected       map[string]bool // the identifiers that follow a dot
	structs        []*ast.StructType
	literals       []*ast.CompositeLit
	definitions    []*ast.AssignStmt // of the form x := ...
}

var piecesByText sync.Map

func parse(text string) *piece {
	if known, ok := piecesByText.Load(text); ok {
		return known.(*piece)
	}
	const mode = parser.ParseComments | parser.SkipObjectResolution
	p := &piece{text: text, file: must(parser.ParseFile(token.NewFileSet(), "", text, mode))}
	p.index()
	piecesByText.Store(text, p)
	return p
}

func (p *piece) index() {
	p.mentions, p.selected = map[string]int{}, map[string]bool{}
	for _, decl := range p.file.Decls {
		p.receiver, p.name = declared(decl)
	}
	for n := range ast.Preorder(p.file) {
		switch n := n.(type) {
		case *ast.Ident:
			p.mentions[n.Name]++
		case *ast.SelectorExpr:
			p.selected[n.Sel.Name] = true
		case *ast.StructType:
			p.structs = append(p.structs, n)
		case *ast.CompositeLit:
			p.literals = append(p.literals, n)
		case *ast.AssignStmt:
			if n.Tok == token.DEFINE && len(n.Lhs) == 1 {
				p.definitions = append(p.definitions, n)
			}
		}
	}
}

// split returns a piece's text for each declaration in a file, less its imports.
func split(text string) []string {
	file := must(parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution))
	lineEnd := func(n ast.Node) int {
		end := int(n.End() - file.FileStart)
		return end + strings.IndexByte(text[end:], '\n') + 1
	}
	var texts []string
	start := lineEnd(file.Name)
	for _, decl := range file.Decls {
		end := lineEnd(decl)
		if group, ok := decl.(*ast.GenDecl); !ok || group.Tok != token.IMPORT {
			texts = append(texts, packageClause+text[start:end])
		}
		start = end
	}
	return texts
}

// rewrite applies step until it has no more edits to make.
func (p *piece) rewrite(step func(*source)) *piece {
	for {
		s := source{piece: p}
		if step(&s); len(s.edits) == 0 {
			return p
		}
		p = parse(s.edited())
	}
}
