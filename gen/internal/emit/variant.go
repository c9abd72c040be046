package emit

import (
	"slices"

	"github.com/poolgen/poolgen/gen/internal/resolve"
	"github.com/poolgen/poolgen/gen/internal/specialise"
	"github.com/poolgen/poolgen/spec"
	"github.com/poolgen/poolgen/templates"
)

// variant translates a pool into the templates' terms. keep has the engine's fields
// that the adapters use.
func variant(pkg *resolve.Package, pool *resolve.Pool, keep []specialise.Field) specialise.Variant {
	funcs := templates.Funcs{
		Receiver:      pool.Receiver != nil,
		HandlerPassed: pool.Handler.Form == resolve.Passed,
		TaskContext:   pool.Spec.Kind == spec.ForkJoin || slices.Contains(keep, workerField("ctx")),
		HandlerFails:  pool.Handler.ReturnsError,
		StartFails:    pool.Start != nil && pool.Start.ReturnsError,
		KeyCompares:   pool.KeyCompares,
	}
	v := specialise.Variant{Keep: keep, Omit: overridden(pkg, pool.Spec.Names), Options: specialise.OptionsOf(templates.Options{Spec: pool.Spec, Funcs: funcs})}
	for standIn, present := range map[string]bool{
		"xPoolResult": pool.Result != nil, "xPoolFailure": funcs.HandlerFails,
		"xPoolReceiver": funcs.Receiver, "xPoolHandler": funcs.HandlerPassed,
	} {
		if !present {
			v.Absent = append(v.Absent, standIn)
		}
	}
	return v
}

// yielding has the methods that came after the first release. A package may have declared one
// of that name by then, and must keep compiling.
var yielding = []string{
	"Pause", "Resume", "AwaitPause", "PauseKey", "ResumeKey",
	"TrySubmit", "Drain", "MapUnordered", "Stream", "Running", "Waiting", "ScheduleOn", "Both",
}

// overridden returns those of them that the package declares itself.
func overridden(pkg *resolve.Package, names spec.Names) []specialise.Field {
	var methods []specialise.Field
	for _, name := range yielding {
		for inTemplates, inPackage := range map[string]string{"XPool": names.Pool, "XScope": names.Scope} {
			if pkg.Methods[resolve.Method{Type: inPackage, Name: name}] {
				methods = append(methods, specialise.Field{Type: inTemplates, Name: name})
			}
		}
	}
	return methods
}

func workerField(name string) specialise.Field {
	return specialise.Field{Type: "xPoolWorker", Name: name}
}
