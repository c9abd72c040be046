package variant

import (
	"fmt"
	"strings"
)

// Registry returns the Go file that goes with the [Spec] of the same variants.
// It registers their pools, and declares the handlers of the fork/join pools.
func Registry(variants []Variant) string {
	var file strings.Builder
	file.WriteString("package variant\n\nimport \"github.com/poolgen/poolgen/runtime/pools\"\n")
	fmt.Fprintf(&file, "\nfunc init() { Partial = %t }\n", len(variants) < len(All()))
	for i, v := range variants {
		literal := strings.TrimPrefix(fmt.Sprintf("%#v", v), "variant.")
		arguments := choose(v.Hooks == NoHooks, "opts...", "probe, opts...")
		fmt.Fprintf(&file, registration, literal, poolName(i), arguments)
		if v.Queue == ForkJoin {
			results := choose(v.NoError, "int", "(int, error)")
			body := choose(v.NoError, "ComputeSurely", "Compute")
			fmt.Fprintf(&file, forkJoinHandler, poolName(i), results, body)
		}
	}
	return file.String()
}

const registration = `
func init() {
	Register(%s, func(probe *Probe, opts []pools.Option) (Pool, error) {
		return Adapt(New%sPool(%s))
	})
}
`

const forkJoinHandler = `
func run%[1]s(s *%[1]sScope, t Task) %[2]s { return %[3]s(s, t) }
`
