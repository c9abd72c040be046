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
func variant(pool *resolve.Pool, keep []specialise.Field) specialise.Variant {
	funcs := templates.Funcs{
		Receiver:      pool.Receiver != nil,
		HandlerPassed: pool.Handler.Form == resolve.Passed,
		TaskContext:   pool.Spec.Kind == spec.ForkJoin || slices.Contains(keep, workerField("ctx")),
		HandlerFails:  pool.Handler.ReturnsError,
		StartFails:    pool.Start != nil && pool.Start.ReturnsError,
		LargeTask:     pool.LargeTask,
		KeyCompares:   pool.KeyCompares,
	}
	options := specialise.OptionsOf(templates.Options{Spec: pool.Spec, Funcs: funcs})
	v := specialise.Variant{Keep: keep, Options: options}
	hasType := map[string]bool{
		"xPoolResult":   pool.Result != nil,
		"xPoolFailure":  funcs.HandlerFails,
		"xPoolReceiver": funcs.Receiver,
		"xPoolHandler":  funcs.HandlerPassed,
	}
	for standIn, present := range hasType {
		if !present {
			v.Absent = append(v.Absent, standIn)
		}
	}
	return v
}

func workerField(name string) specialise.Field {
	return specialise.Field{Type: "xPoolWorker", Name: name}
}
