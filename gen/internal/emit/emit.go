package emit

import (
	"fmt"
	"go/format"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/poolgen/poolgen/gen/internal/resolve"
	"github.com/poolgen/poolgen/gen/internal/specialise"
	"github.com/poolgen/poolgen/spec"
)

// Prepare loads the templates ahead of the first call of [Pool], which otherwise does so itself.
func Prepare() { specialise.Prepare() }

// Pool returns the source of a pool's file, or nil and the errors.
func Pool(pkg *resolve.Package, pool *resolve.Pool) ([]byte, spec.Diagnostics) {
	names := newNamer(pkg, pool)
	adapters := newAdapters(names, pool)
	engine, err := specialise.New(variant(pool, adapters.fields))
	if err != nil {
		names.report(fmt.Sprintf("the pool cannot be generated, which is a fault in poolgen: %v", err))
		return nil, names.diags
	}
	for _, name := range engine.Declared() {
		names.declare(name)
	}
	for _, method := range engine.ExportedMethods() {
		names.declareMethod(method)
	}
	body := engine.Source(names.spell)

	// The imports and aliases come first in the file, but are only known by the end.
	guard := versionGuard(names)
	defaults := defaults(names, pool.Spec)
	checks := signatureChecks(names, pool)
	aliases := names.aliases()
	file := jen.NewFile(pkg.Name)
	file.NoFormat = true
	file.HeaderComment(fileHeader(pkg.Spec, pool.Build)) // jennifer leaves text that starts with slashes as it is
	file.Add(names.importBlock()).Line()
	file.Add(guard, defaults, aliases)
	file.Id(poolDoc(pool) + body)
	file.Add(adapters.methods...)
	file.Id(checks)
	if names.diags.HasErrors() {
		return nil, names.diags
	}

	var text strings.Builder
	err = file.Render(&text)
	var source []byte
	if err == nil {
		source, err = format.Source([]byte(text.String()))
	}
	if err != nil {
		names.report(fmt.Sprintf("the generated code does not parse, which is a fault in poolgen: %v", err))
	}
	return source, names.diags
}
