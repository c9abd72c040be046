package resolve

import (
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/poolgen/poolgen/gen/internal/buildtags"
	"github.com/poolgen/poolgen/gen/internal/runtimecopy"
	"github.com/poolgen/poolgen/internal/gomod"
)

// declarationBuilds lists, for each name and method of a package, the build constraints of the
// files that declare it. Tests do not count. It comes from all the files of the folder, so it is
// the same on every machine.
type declarationBuilds struct {
	names   map[string][]constraint.Expr
	methods map[Method][]constraint.Expr // a key with no Type lists that method of every type
}

func declarationBuildsIn(sources []sourceFile, packageName string) declarationBuilds {
	s := declarationBuilds{names: make(map[string][]constraint.Expr), methods: make(map[Method][]constraint.Expr)}
	aliases := aliasesIn(sources, packageName)
	for _, source := range sources {
		if source.syntax.Name.Name != packageName || strings.HasSuffix(source.name, "_test.go") {
			continue
		}
		for _, decl := range source.syntax.Decls {
			for _, name := range declaredNames(decl) {
				s.names[name.Name] = append(s.names[name.Name], source.build)
			}
			for _, method := range methodsOf(decl, aliases) {
				for _, key := range []Method{method, {Name: method.Name}} {
					s.methods[key] = append(s.methods[key], source.build)
				}
			}
		}
	}
	return s
}

// declarationBuildsOf returns nothing for a package outside the spec's module. The files of the
// standard library change with its release, and the output must not.
func (s *scope) declarationBuildsOf(meta *packages.Package) declarationBuilds {
	if meta == s.unit.meta {
		return s.folder.builds
	}
	u := s.prog.unit(meta)
	if u.builds == nil {
		u.builds = new(declarationBuilds)
		root, _ := gomod.Root(meta.Dir)
		isVendored := strings.HasPrefix(s.module.pattern(meta.Dir), "./vendor/")
		if root == s.module.root && !isVendored {
			sources, _ := parseHandWritten(token.NewFileSet(), meta.Dir) // a copy of the runtime may have no folder yet
			*u.builds = declarationBuildsIn(sources, meta.Name)
		}
	}
	return *u.builds
}

// constrain gives each pool the constraint under which it compiles.
func (s *scope) constrain(pools []*poolResolver) {
	declaring := make(map[string]*poolResolver)
	for _, r := range pools {
		names := r.pool.Spec.Names
		for _, name := range []string{names.Pool, names.Future, names.Scope, names.Fork} {
			declaring[name] = r
		}
	}
	for _, r := range pools {
		build := buildtags.Parse(s.file.Build.Value)
		// A pool that names the types of another needs all that the other does.
		used := []*poolResolver{r}
		for i := 0; i < len(used); i++ { // used grows as the loop runs
			needs, local := used[i].namedByPool()
			for _, need := range slices.Concat(needs, used[i].needs) {
				build = buildtags.Narrow(build, need)
			}
			for _, name := range local {
				if other := declaring[name]; other != nil && !slices.Contains(used, other) {
					used = append(used, other)
				}
			}
		}
		build = buildtags.WithLanguage(build, "go"+runtimecopy.GoVersion)
		if build != nil {
			r.pool.Build = build.String()
		}
	}
}

// namedByPool looks at each package-level name in the pool's keys. needs has the builds that
// declare each, and local has the names that belong to the pool's own package.
func (r *poolResolver) namedByPool() (needs []constraint.Expr, local []string) {
	for _, text := range goValues(r.pool.Spec) {
		e := r.expressions[text]
		var visit func(ast.Node) bool
		visit = func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.Field: // its own name refers to nothing
				ast.Inspect(node.Type, visit)
				return false
			case *ast.SelectorExpr:
				if metas := e.imports[types.ExprString(node.X)]; metas != nil {
					needs = append(needs, buildtags.Any(r.declarationBuildsOf(metas[0]).names[node.Sel.Name]))
				} else {
					ast.Inspect(node.X, visit)
				}
				return false
			case *ast.Ident:
				if types.Universe.Lookup(node.Name) == nil { // every build has the predeclared names
					needs = append(needs, buildtags.Any(r.folder.builds.names[node.Name]))
					local = append(local, node.Name)
				}
			}
			return true
		}
		ast.Inspect(e.syntax, visit)
	}
	return needs, local
}

// buildsWithMethod returns the builds in which owner has a method. In doubt it is all of them,
// since a constraint that is too narrow would take a pool from a build in which it works.
func (s *scope) buildsWithMethod(owner types.Type, name string) constraint.Expr {
	named, isNamed := pointee(owner).(*types.Named)
	member, path, _ := types.LookupFieldOrMethod(owner, addressable, s.pkg(), name)
	method, isMethod := member.(*types.Func)
	if !isNamed || !isMethod {
		return nil
	}
	inOwnersPackage := method.Pkg() != nil && method.Pkg() == named.Obj().Pkg()
	if !inOwnersPackage || types.IsInterface(method.Signature().Recv().Type()) {
		return nil
	}
	builds := s.declarationBuildsOf(s.prog.units[method.Pkg().Path()].meta)
	typeName := named.Obj().Name()
	isPromoted := len(path) > 1
	switch {
	case len(builds.names[typeName]) != 1:
		return nil // other builds may define the type otherwise
	case isPromoted:
		return buildtags.Any(builds.methods[Method{Name: name}])
	case hasEmbeddedField(named):
		return nil // other builds may promote the method from that field
	}
	return buildtags.Any(builds.methods[Method{Type: typeName, Name: name}])
}

func hasEmbeddedField(t types.Type) bool {
	fields, ok := t.Underlying().(*types.Struct)
	return ok && slices.ContainsFunc(slices.Collect(fields.Fields()), (*types.Var).Embedded)
}

// buildHint says how to load files that have these constraints.
func buildHint(builds []constraint.Expr) string {
	build := buildtags.Any(builds)
	if build == nil {
		return ""
	}
	otherwise := "see -tags"
	if buildtags.Implies(build, buildtags.Parse("cgo")) {
		otherwise = "turn cgo on with CGO_ENABLED=1"
	}
	return fmt.Sprintf(": add `build: %q`, or %s", build, otherwise)
}
