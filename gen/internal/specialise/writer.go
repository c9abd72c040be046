package specialise

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// writer writes one declaration of a variant. Until it has spell, its text is of no use, and
// the point is to learn what the declaration reads.
type writer struct {
	*Engine
	decl  *declaration
	spell func(Use) string

	inBody     bool
	cutResults []bool // of the function that a return would leave
	pasteState
}

// isLive reports whether anything reads obj so far.
func (w *writer) isLive(obj types.Object) bool {
	if !w.live[obj] && !slices.Contains(w.waiting[obj], w.decl) {
		w.waiting[obj] = append(w.waiting[obj], w.decl)
	}
	return w.live[obj]
}

func (w *writer) declaration() string {
	d, target := w.decl, w.decl.object.Name()
	if d.receiver != nil {
		target = d.receiver.Name() + "." + target
	}
	doc := w.gapBeforeDeclaration(w.leadingStart(d.syntax.Pos()), d.syntax.Pos(), target)
	if fn, ok := d.syntax.(*ast.FuncDecl); ok {
		return doc + w.function(fn)
	}
	return doc + w.copyNode(d.syntax) + strings.TrimSuffix(w.gap(d.syntax.End(), w.trailingEnd(d.syntax.End())), "\n")
}

func (w *writer) function(fn *ast.FuncDecl) string {
	text := "func "
	if fn.Recv != nil {
		text += w.copyNode(fn.Recv) + " "
	}
	text += w.name(fn.Name)
	if fn.Name.IsExported() {
		params, _ := w.presentFields(fn.Type.Params)
		results, cut := w.presentFields(fn.Type.Results)
		text, w.cutResults = text+params+" "+strings.TrimSuffix(results, "()"), cut
	} else {
		text += w.copyNode(fn.Type.Params) + " "
		if fn.Type.Results != nil {
			text += w.copyNode(fn.Type.Results)
		}
	}
	w.inBody, w.mayExit = true, true
	return text + " " + w.block(fn.Body, true)
}

// presentFields writes the parameters or results whose types the pool has, and says which it cut.
func (w *writer) presentFields(list *ast.FieldList) (text string, cut []bool) {
	if list == nil {
		return "", nil
	}
	var kept []string
	for _, field := range list.List {
		element := field.Type
		if slice, ok := element.(*ast.ArrayType); ok {
			element = slice.Elt
		}
		absent := slices.ContainsFunc(w.Absent, func(name string) bool { return w.denotes(element, name) })
		if !absent {
			kept = append(kept, w.copyNode(field))
		}
		cut = append(cut, slices.Repeat([]bool{absent}, max(1, len(field.Names)))...)
	}
	return "(" + strings.Join(kept, ", ") + ")", cut
}

// copyNode writes n as it stands, and its children as the variant has them.
func (w *writer) copyNode(n ast.Node) string {
	var out strings.Builder
	done := n.Pos()
	ast.Inspect(n, func(child ast.Node) bool {
		if child == n || child == nil || isA[*ast.CommentGroup](child) {
			return child == n
		}
		out.WriteString(w.gap(done, child.Pos()))
		switch child := child.(type) {
		case ast.Expr:
			out.WriteString(w.expression(child).asOperand(requiredPrecedence(n, child)))
		case ast.Stmt:
			out.WriteString(w.statement(child, false))
		default:
			out.WriteString(w.copyNode(child))
		}
		done = child.End()
		return false
	})
	return out.String() + w.gap(done, n.End())
}

// name writes an identifier, and takes it for a read.
func (w *writer) name(id *ast.Ident) string {
	obj := w.info.Uses[id]
	if obj == nil {
		obj = w.info.Defs[id]
	} else {
		obj = w.replacement(id, obj)
		w.markLive(obj)
	}
	use := Use{Name: id.Name}
	switch obj := obj.(type) {
	case nil:
		return id.Name
	case *types.PkgName:
		use.IsImport = true
	default:
		if isLocal(obj) {
			w.locals[w.decl][id.Name] = true
			return id.Name
		}
		if obj.Pkg() != nil && obj.Pkg() != w.pkg {
			return id.Name
		}
		// An embedded field is named after its type.
		if field, ok := obj.(*types.Var); obj.Parent() == nil && (!ok || !field.Embedded()) {
			return w.memberName(id)
		}
		if use.Name = obj.Name(); obj.Pkg() == nil && slices.Contains(shadowable, id.Name) {
			w.failf(id.Pos(), "a user's package may declare %s, so the engines do without it", id.Name)
		}
	}
	if w.spell == nil {
		return use.Name
	}
	if w.inBody {
		use.Locals = w.locals[w.decl]
	}
	return w.spell(use)
}

func (w *writer) memberName(id *ast.Ident) string {
	if w.spell == nil || id.IsExported() {
		return id.Name
	}
	return w.spell(Use{Name: id.Name, IsMember: true})
}

var shadowable = []string{"min", "max", "cap", "clear", "close", "copy", "new"}

func isLocal(obj types.Object) bool {
	v, ok := obj.(*types.Var)
	return ok && v.Kind() != types.PackageVar && v.Kind() != types.FieldVar
}

// replacement returns what obj stands for where id uses it: the argument of a pasted body, or
// the type that is bound to a stand-in, or that type's method.
func (w *writer) replacement(id *ast.Ident, obj types.Object) types.Object {
	for w.arguments[obj] != nil {
		obj = w.arguments[obj]
	}
	for standIn, bindings := range w.bindings {
		if _, isMethod := obj.(*types.Func); obj != standIn && (!isMethod || w.member(standIn, id.Name) != obj) {
			continue
		}
		i := slices.IndexFunc(bindings, func(b binding) bool { return w.Options[b.option] })
		if i < 0 {
			w.failf(id.Pos(), "no type is bound to %s in this variant", standIn.Name())
		}
		if obj == standIn {
			obj = bindings[i].chosen
		} else if obj = w.member(bindings[i].chosen, id.Name); obj == nil {
			w.failf(id.Pos(), "%s has no method %s", bindings[i].chosen.Name(), id.Name)
		}
	}
	if d := w.declarationOf[obj]; d != nil && !w.includes(d) {
		w.failf(id.Pos(), "this variant lacks %s, which %s declares", id.Name, d.file.name)
	}
	return obj
}

// lines writes what stands between from and to: items, most often one to a line. Where write
// returns nothing, the item goes with the comments on and above it.
func lines[N ast.Node](w *writer, from, to token.Pos, items []N, write func(i int) (text, target string)) (text string, kept int) {
	var out strings.Builder
	for i, item := range items {
		top, bottom := w.leadingStart(item.Pos()), w.trailingEnd(item.End())
		out.WriteString(w.gap(from, top))
		if text, target := write(i); text != "" {
			out.WriteString(w.gapBeforeDeclaration(top, item.Pos(), target) + text + w.gap(item.End(), bottom))
			kept++
		}
		from = bottom
	}
	return out.String() + w.gap(from, to), kept
}

// fields writes the fields that something reads, with those of a part in its place.
func (w *writer) fields(list *ast.FieldList) (text string, kept int) {
	return lines(w, list.Opening+1, list.Closing, list.List, func(i int) (string, string) {
		field := list.List[i]
		if part := w.partAt(field); part != nil {
			text, _ := w.fields(part)
			return strings.TrimSpace(text), ""
		}
		var names, spelled []string
		for _, name := range field.Names {
			if !w.isUnreadField(w.info.Defs[name]) {
				names, spelled = append(names, name.Name), append(spelled, w.memberName(name))
			}
		}
		if names == nil && field.Names != nil {
			return "", ""
		}
		text := strings.Join(spelled, ", ") + " " + w.expression(field.Type).text
		return strings.TrimSpace(text), w.decl.object.Name() + "." + strings.Join(names, ", ")
	})
}

// partAt returns the fields of the part that field embeds, or nil.
func (w *writer) partAt(field *ast.Field) *ast.FieldList {
	id, ok := field.Type.(*ast.Ident)
	if field.Names != nil || !ok || ownName.MatchString(id.Name) {
		return nil
	}
	return w.structs[w.info.Uses[id]].Fields
}

func (w *writer) isUnreadField(obj types.Object) bool {
	field, ok := obj.(*types.Var)
	return ok && field.IsField() && !field.Embedded() && !field.Exported() && field.Name() != "_" && !w.isLive(field)
}
