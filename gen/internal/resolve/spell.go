package resolve

import (
	"fmt"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
)

// spellType returns t as the package would write it, or nil if it cannot.
func (s *scope) spellType(t types.Type) Expr {
	t = s.nameable(t)
	if t == nil {
		s.metUnnameableType = true
		return nil
	}
	// Numbered qualifiers keep apart the packages that share a name.
	imports := make(map[string]*Import)
	source := types.TypeString(t, func(pkg *types.Package) string {
		if pkg == s.pkg() {
			return ""
		}
		qualifier := fmt.Sprint("p", len(imports))
		imports[qualifier] = s.importOf(pkg.Path(), pkg.Name())
		return qualifier
	})
	syntax, err := parser.ParseExpr(source)
	if err != nil {
		return nil
	}
	return toExpr(syntax, imports)
}

// nameable returns a type identical to t in which the package has access to every name, or nil.
func (s *scope) nameable(t types.Type) types.Type {
	if rebuilt := s.withNameableParts(t); rebuilt != nil {
		return rebuilt
	}
	if alias, ok := t.(*types.Alias); ok {
		return s.nameable(alias.Rhs())
	}
	return s.aliasFor(t)
}

// withNameableParts rebuilds t from parts that the package can name, or returns nil. It keeps the
// outermost name or type constructor of t, and looks for no alias of t as a whole.
func (s *scope) withNameableParts(t types.Type) types.Type {
	switch t := t.(type) {
	case *types.Basic:
		if t.Kind() != types.Invalid {
			return t
		}
	case *types.Named:
		return s.nameableInstance(t.Obj(), t.Origin(), t.TypeArgs())
	case *types.Alias:
		return s.nameableInstance(t.Obj(), t.Origin(), t.TypeArgs())
	case *types.Pointer:
		if elem := s.nameable(t.Elem()); elem != nil {
			return types.NewPointer(elem)
		}
	case *types.Array:
		if elem := s.nameable(t.Elem()); elem != nil {
			return types.NewArray(elem, t.Len())
		}
	case *types.Slice:
		if elem := s.nameable(t.Elem()); elem != nil {
			return types.NewSlice(elem)
		}
	case *types.Chan:
		if elem := s.nameable(t.Elem()); elem != nil {
			return types.NewChan(t.Dir(), elem)
		}
	case *types.Map:
		if parts, ok := s.allNameable([]types.Type{t.Key(), t.Elem()}); ok {
			return types.NewMap(parts[0], parts[1])
		}
	case *types.Signature:
		return s.nameableSignature(t)
	case *types.Struct:
		return s.nameableStruct(t)
	case *types.Interface:
		return s.nameableInterface(t)
	}
	return nil
}

func (s *scope) allNameable(list []types.Type) (nameable []types.Type, ok bool) {
	for _, t := range list {
		nameable = append(nameable, s.nameable(t))
	}
	return nameable, !slices.Contains(nameable, nil)
}

// canUse reports whether the package may write the name of a type, field or method.
func (s *scope) canUse(obj types.Object) bool {
	return obj.Exported() || obj.Pkg() == nil || obj.Pkg() == s.pkg()
}

// nameableInstance returns a defined type or an alias with type arguments that the package can
// name, or nil if it cannot name the type or one of them. args is empty unless the type is generic.
func (s *scope) nameableInstance(name *types.TypeName, origin types.Type, args *types.TypeList) types.Type {
	canImport := name.Pkg() == nil || isVisible(name.Pkg().Path(), s.pkg().Path())
	if !s.canUse(name) || !canImport {
		return nil
	}
	if args.Len() == 0 {
		return origin
	}
	return s.instantiate(origin, slices.Collect(args.Types()))
}

// instantiate gives a generic type the nameable forms of args, or returns nil if one has none.
func (s *scope) instantiate(generic types.Type, args []types.Type) types.Type {
	args, ok := s.allNameable(args)
	if !ok {
		return nil
	}
	const checkConstraints = true
	instance, err := types.Instantiate(nil, generic, args, checkConstraints)
	if err != nil {
		return nil
	}
	return instance
}

func (s *scope) nameableSignature(t *types.Signature) types.Type {
	params, paramsOK := s.allNameable(typesOf(t.Params()))
	results, resultsOK := s.allNameable(typesOf(t.Results()))
	if !paramsOK || !resultsOK {
		return nil
	}
	return types.NewSignatureType(nil, nil, nil, tupleOf(params), tupleOf(results), t.Variadic())
}

func tupleOf(list []types.Type) *types.Tuple {
	var vars []*types.Var
	for _, t := range list {
		vars = append(vars, types.NewParam(token.NoPos, nil, "", t))
	}
	return types.NewTuple(vars...)
}

func (s *scope) nameableStruct(t *types.Struct) types.Type {
	var fields []*types.Var
	var tags []string
	for i := range t.NumFields() {
		field := t.Field(i)
		fieldType := s.nameable(field.Type())
		if fieldType == nil || !s.canUse(field) {
			return nil
		}
		if field.Embedded() && embeddedName(fieldType) != field.Name() {
			return nil // embedding the type under an alias would rename the field
		}
		fields = append(fields, types.NewField(token.NoPos, field.Pkg(), field.Name(), fieldType, field.Embedded()))
		tags = append(tags, t.Tag(i))
	}
	return types.NewStruct(fields, tags)
}

// embeddedName returns the name of a field that embeds t, which is part of the struct's identity.
func embeddedName(t types.Type) string {
	switch t := t.(type) {
	case *types.Pointer:
		return embeddedName(t.Elem())
	case *types.Basic:
		return t.Name()
	case interface{ Obj() *types.TypeName }: // a defined type or an alias
		return t.Obj().Name()
	}
	return ""
}

func (s *scope) nameableInterface(t *types.Interface) types.Type {
	embedded, ok := s.allNameable(slices.Collect(t.EmbeddedTypes()))
	if !ok {
		return nil
	}
	var methods []*types.Func
	for method := range t.ExplicitMethods() {
		signature, ok := s.nameableSignature(method.Signature()).(*types.Signature)
		if !ok || !s.canUse(method) {
			return nil
		}
		methods = append(methods, types.NewFunc(token.NoPos, method.Pkg(), method.Name(), signature))
	}
	return types.NewInterfaceType(methods, embedded).Complete()
}
