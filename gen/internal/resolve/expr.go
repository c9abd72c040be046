package resolve

import (
	"bytes"
	"go/ast"
	"go/printer"
	"go/scanner"
	"go/token"
	"strconv"
	"strings"
)

// String spells e with the qualifiers of its imports.
func (e Expr) String() string {
	var text strings.Builder
	for _, fragment := range e {
		if fragment.Import != nil {
			text.WriteString(fragment.Import.Qualifier)
		}
		text.WriteString(fragment.Text)
	}
	return text.String()
}

// spell returns node, which is e or a part of it, as an Expr.
func (e *expression) spell(node ast.Expr) Expr {
	imports := make(map[string]*Import)
	for qualifier, metas := range e.imports {
		imports[qualifier] = &Import{Path: metas[0].PkgPath, Name: metas[0].Name, Qualifier: qualifier}
	}
	return toExpr(node, imports)
}

// toExpr prints node canonically and splits it at the qualifiers in imports.
func toExpr(node ast.Expr, imports map[string]*Import) Expr {
	// Printing keeps the identifiers and their order, so the nth in the tree is
	// the nth among the printed tokens.
	var idents []*ast.Ident
	qualifiers := make(map[*ast.Ident]*Import)
	for part := range ast.Preorder(node) {
		switch part := part.(type) {
		case *ast.Ident:
			idents = append(idents, part)
		case *ast.SelectorExpr:
			if x, ok := part.X.(*ast.Ident); ok {
				qualifiers[x] = imports[x.Name]
			}
		}
	}

	var expr Expr
	var text strings.Builder
	flush := func() {
		if text.Len() > 0 {
			expr = append(expr, Fragment{Text: text.String()})
			text.Reset()
		}
	}
	for _, word := range canonicalWords(node) {
		if word.spaced {
			text.WriteByte(' ')
		}
		var imp *Import
		if word.token == token.IDENT {
			imp = qualifiers[idents[0]]
			idents = idents[1:]
		}
		if imp == nil {
			text.WriteString(word.text)
			continue
		}
		flush()
		expr = append(expr, Fragment{Import: imp})
	}
	flush()
	return expr
}

// word is a token of printed source.
type word struct {
	token  token.Token
	text   string
	spaced bool // white space precedes it
}

// canonicalWords returns the tokens of node as gofmt would space them, with
// semicolons in place of line breaks.
func canonicalWords(node ast.Expr) []word {
	// An empty file set hides the user's line breaks from the printer, which
	// cannot fail on an expression and a buffer.
	fset := token.NewFileSet()
	var printed bytes.Buffer
	_ = printer.Fprint(&printed, fset, node)
	source := printed.Bytes()

	file := fset.AddFile("", -1, len(source))
	var tokens scanner.Scanner
	tokens.Init(file, source, nil, 0)
	var words []word
	for {
		pos, tok, text := tokens.Scan()
		// The scanner inserts a semicolon at each line's end. None is needed before a } or at the end.
		endsList := tok == token.EOF || tok == token.RBRACE
		if endsList && words[len(words)-1].token == token.SEMICOLON {
			words = words[:len(words)-1]
		}
		switch {
		case tok == token.EOF:
			return words
		case tok == token.STRING:
			text = oneLineLiteral(text)
		case !tok.IsLiteral():
			text = tok.String()
		}
		offset := file.Offset(pos)
		spaced := offset > 0 && strings.ContainsRune(" \t\n", rune(source[offset-1]))
		words = append(words, word{token: tok, text: text, spaced: spaced})
	}
}

// oneLineLiteral leaves no raw control character in a string literal but a tab.
func oneLineLiteral(literal string) string {
	value, _ := strconv.Unquote(literal) // the parser has accepted it
	if literal[0] == '`' && strconv.CanBackquote(value) {
		return literal
	}
	return strconv.Quote(value)
}
