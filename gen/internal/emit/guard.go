package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/poolgen/poolgen/gen/internal/runtimeversion"
)

// versionGuard declares a type that compiles only against the runtime's own version.
func versionGuard(n *namer) *jen.Statement {
	lines := []string{
		"If this fails to compile, the poolgen runtime in go.mod has another version than this file.",
		"Run the poolgen of that version again, or require the version that generated this file.",
	}
	if n.pkg.Runtime != nil {
		lines = []string{
			"If this fails to compile, the copy of the poolgen runtime has another version than this file.",
			"Run one poolgen on all the specs that share the copy, or restore the copy that came with this file.",
		}
	}
	decl := jen.Null()
	for _, line := range lines {
		decl.Comment(line).Line()
	}
	return decl.Type().Id("_").Id(n.enginePackage("poolimpl")).Dot(runtimeversion.TypeName()).Line().Line()
}
