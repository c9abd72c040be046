package resolve

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/poolgen/poolgen/gen/internal/buildtags"
)

// alias is a type alias that the output may use.
type alias struct {
	unit *unit
	name string
}

// needAliases finds the aliases by which the spec's package can name types that are otherwise out
// of its reach, as when a library exports an internal type. It looks in that package, in those
// under the spec's imports, and in those that the spec's names lead to. The program must serve
// this spec alone, or the choice would depend on which others are generated with it.
func (s *scope) needAliases() {
	for _, imp := range s.file.Imports {
		if meta, err := s.module.imported(imp.Path.Value); err == nil {
			s.prog.parse(s.prog.unit(meta))
		}
	}
	s.findAliases(s.unit)
	for _, path := range slices.Sorted(maps.Keys(s.prog.units)) {
		if u := s.prog.units[path]; s.checkImport(u.meta) == nil {
			s.findAliases(u)
		}
	}
	for _, a := range s.aliases {
		s.prog.need(a.unit, a.name)
	}
}

// findAliases adds the aliases of u that the output can use. It skips one that only some builds
// declare, which would tie the output to those builds.
func (s *scope) findAliases(u *unit) {
	for _, file := range u.files {
		if u == s.unit && s.folder.isOutput(s.prog.fset.File(file.Pos()).Name()) {
			continue
		}
		for _, typeSpec := range aliasSpecs(file) {
			name := typeSpec.Name.Name
			accessible := token.IsExported(name) || (u == s.unit && name != "_")
			if accessible && buildtags.Any(s.declarationBuildsOf(u.meta).names[name]) == nil {
				s.aliases = append(s.aliases, alias{u, name})
			}
		}
	}
}

// aliasSpecs returns the aliases that a file declares at package level.
func aliasSpecs(file *ast.File) []*ast.TypeSpec {
	var specs []*ast.TypeSpec
	for _, decl := range file.Decls {
		group, ok := decl.(*ast.GenDecl)
		if !ok {
			continue
		}
		for _, s := range group.Specs {
			if typeSpec, ok := s.(*ast.TypeSpec); ok && typeSpec.Assign.IsValid() {
				specs = append(specs, typeSpec)
			}
		}
	}
	return specs
}

// aliasFor returns an alias of t that the output can use, or nil.
func (s *scope) aliasFor(t types.Type) types.Type {
	for _, a := range s.aliases {
		obj := s.prog.check(a.unit).Scope().Lookup(a.name)
		candidate, ok := obj.Type().(*types.Alias)
		if !ok || isUnknown(candidate) {
			continue
		}
		if instance := s.instantiateLike(candidate, t); instance != nil && types.Identical(instance, t) {
			return instance
		}
	}
	return nil
}

// instantiateLike gives a generic alias the type arguments of t. It returns nil if they do not fit.
func (s *scope) instantiateLike(candidate *types.Alias, t types.Type) types.Type {
	if candidate.TypeParams().Len() == 0 {
		return candidate
	}
	named, ok := types.Unalias(t).(*types.Named)
	target, isNamed := types.Unalias(candidate).(*types.Named)
	if !ok || !isNamed || named.Origin() != target.Origin() {
		return nil
	}
	// The alias may reorder the type's parameters, or fix some of them.
	args := make([]types.Type, candidate.TypeParams().Len())
	for i := range target.TypeArgs().Len() {
		if param, ok := target.TypeArgs().At(i).(*types.TypeParam); ok {
			args[param.Index()] = named.TypeArgs().At(i)
		}
	}
	if slices.Contains(args, nil) {
		return nil
	}
	return s.instantiate(candidate, args)
}
