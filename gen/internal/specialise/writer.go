package specialise

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// writer writes one declaration as a variant has it. A method that is named after a piece of
// syntax returns the text of that piece, and marks as live whatever the text reads. So a piece
// that may yet be cut must not be written on trial.
type writer struct {
	*Engine
	decl *declaration
	// spell chooses the names in the output. It is nil while the engine is finding what is
	// live, and the text is then thrown away.
	spell func(Use) string

	// inBody is set once the signature is written. From then on, a local can shadow a name.
	inBody bool
	// cutResults says, for each result of the function that a return would leave, whether the
	// variant lacks it. It is nil unless that function is exported.
	cutResults []bool
	pasteState
}

// declaration writes the whole declaration, with the comments above it and beside it.
func (w *writer) declaration() string {
	d := w.decl
	docTarget := d.object.Name()
	if d.receiver != nil {
		docTarget = d.receiver.Name() + "." + docTarget
	}
	start, end := d.syntax.Pos(), d.syntax.End()
	doc := w.gapBeforeDeclaration(w.leadingStart(start), start, docTarget)
	if fn, ok := d.syntax.(*ast.FuncDecl); ok {
		return doc + w.function(fn)
	}
	code := w.copyNode(d.syntax)
	lineComment := strings.TrimSuffix(w.gap(end, w.trailingEnd(end)), "\n")
	return doc + code + lineComment
}

func (w *writer) function(fn *ast.FuncDecl) string {
	text := "func "
	if fn.Recv != nil {
		text += w.copyNode(fn.Recv) + " "
	}
	text += w.name(fn.Name)
	if fn.Name.IsExported() {
		params, _ := w.presentFields(fn.Type.Params)
		results, cutResults := w.presentFields(fn.Type.Results)
		text += params + " " + strings.TrimSuffix(results, "()")
		w.cutResults = cutResults
	} else {
		text += w.copyNode(fn.Type.Params) + " "
		if fn.Type.Results != nil {
			text += w.copyNode(fn.Type.Results)
		}
	}
	w.inBody = true
	w.mayExit = true
	return text + " " + w.block(fn.Body, atEnd)
}

// presentFields writes the parameters or results whose types the pool has. cut says for each
// one in list whether it was left out.
func (w *writer) presentFields(list *ast.FieldList) (text string, cut []bool) {
	if list == nil {
		return "", nil
	}
	var kept []string
	for _, field := range list.List {
		absent := w.isAbsentType(field.Type)
		if !absent {
			kept = append(kept, w.copyNode(field))
		}
		// A field may have several names, or none.
		for range max(1, len(field.Names)) {
			cut = append(cut, absent)
		}
	}
	return "(" + strings.Join(kept, ", ") + ")", cut
}

// isAbsentType reports whether t is a stand-in type that the pool lacks, or a slice of one.
func (w *writer) isAbsentType(t ast.Expr) bool {
	if slice, ok := t.(*ast.ArrayType); ok {
		t = slice.Elt
	}
	return slices.ContainsFunc(w.Absent, func(name string) bool { return w.denotes(t, name) })
}

// copyNode copies the keywords and punctuation of n, and writes its children as the variant has them.
func (w *writer) copyNode(n ast.Node) string {
	var out strings.Builder
	copiedTo := n.Pos()
	ast.Inspect(n, func(child ast.Node) bool {
		if child == n {
			return true
		}
		// A comment is copied with the rest of the text between two children.
		if child == nil || isA[*ast.CommentGroup](child) {
			return false
		}
		out.WriteString(w.gap(copiedTo, child.Pos()))
		switch child := child.(type) {
		case ast.Expr:
			out.WriteString(w.expression(child).asOperand(requiredPrecedence(n, child)))
		case ast.Stmt:
			out.WriteString(w.statement(child, beforeEnd))
		default:
			out.WriteString(w.copyNode(child))
		}
		copiedTo = child.End()
		return false
	})
	return out.String() + w.gap(copiedTo, n.End())
}

// itemWriter writes the statement or field with index i, or returns "" to cut it. docTarget is
// the name by which a //poolgen:doc comment can add to the item's comment, if it has one.
type itemWriter func(i int) (text, docTarget string)

// writeItems writes the text between from and to, which holds items, and counts those that it
// keeps. An item that is cut takes the comments above it and beside it along.
func writeItems[N ast.Node](w *writer, from, to token.Pos, items []N, write itemWriter) (text string, kept int) {
	var out strings.Builder
	for i, item := range items {
		start := w.leadingStart(item.Pos())
		end := w.trailingEnd(item.End())
		out.WriteString(w.gap(from, start))
		code, docTarget := write(i)
		if code != "" {
			out.WriteString(w.gapBeforeDeclaration(start, item.Pos(), docTarget))
			out.WriteString(code)
			out.WriteString(w.gap(item.End(), end))
			kept++
		}
		from = end
	}
	return out.String() + w.gap(from, to), kept
}

// structFields writes the fields that something reads.
func (w *writer) structFields(list *ast.FieldList) string {
	text, _ := writeItems(w, list.Opening+1, list.Closing, list.List, func(i int) (string, string) {
		return w.structField(list.List[i])
	})
	return text
}

// structField writes one line of a struct, without the names that nothing reads.
func (w *writer) structField(field *ast.Field) (text, docTarget string) {
	if part := w.embeddedPart(field); part != nil {
		return strings.TrimSpace(w.structFields(part)), ""
	}
	var names, spelled []string
	for _, name := range field.Names {
		if !w.isUnreadField(w.info.Defs[name]) {
			names = append(names, name.Name)
			spelled = append(spelled, w.memberName(name))
		}
	}
	isEmbedded := field.Names == nil
	if len(names) == 0 && !isEmbedded {
		return "", ""
	}
	text = strings.Join(spelled, ", ") + " " + w.expression(field.Type).text
	docTarget = w.decl.object.Name() + "." + strings.Join(names, ", ")
	return strings.TrimSpace(text), docTarget
}

// embeddedPart returns the fields of the part that field embeds, or nil. A part is a struct that
// only groups the fields of one feature. It is not emitted, and its fields take its place.
func (w *writer) embeddedPart(field *ast.Field) *ast.FieldList {
	id, ok := field.Type.(*ast.Ident)
	if field.Names != nil || !ok || emittedName.MatchString(id.Name) {
		return nil
	}
	return w.structs[w.info.Uses[id]].Fields
}
