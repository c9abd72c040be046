package main

import (
	"fmt"
	"testing"

	"github.com/poolgen/poolgen/internal/testmod"
)

// BenchmarkGenerate times the built command on packages that import net/http, with a warm build
// cache and no output yet.
func BenchmarkGenerate(b *testing.B) {
	for _, specs := range []int{1, 50} {
		b.Run(fmt.Sprint("specs=", specs), func(b *testing.B) {
			generate := func() {
				b.StopTimer()
				mod := moduleWithSpecs(b, specs)
				b.StartTimer()
				if err := mod.Generate("./..."); err != nil {
					b.Fatal(err)
				}
			}
			generate()
			for b.Loop() {
				generate()
			}
		})
	}
}

func moduleWithSpecs(b *testing.B, specs int) *testmod.Module {
	mod, err := testmod.New(b.TempDir())
	if err != nil {
		b.Fatal(err)
	}
	for i := range specs {
		for name, content := range map[string]string{
			"poolgen.yaml": `pools: {Fetch: {task: "*http.Request", result: "*http.Response", handler: fetch}}`,
			"fetch.go":     "package jobs\nimport \"net/http\"\nfunc fetch(r *http.Request) (*http.Response, error) { return http.DefaultClient.Do(r) }",
		} {
			if err := mod.WriteFile(fmt.Sprintf("jobs%d/%s", i, name), content); err != nil {
				b.Fatal(err)
			}
		}
	}
	return mod
}
