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
			"poolgen.yaml": distinctSpec(i),
			"fetch.go":     "package jobs\nimport \"net/http\"\nfunc fetch(r *http.Request) (*http.Response, error) { return http.DefaultClient.Do(r) }",
		} {
			if err := mod.WriteFile(fmt.Sprintf("jobs%d/%s", i, name), content); err != nil {
				b.Fatal(err)
			}
		}
	}
	return mod
}

// distinctSpec returns one of 64 specs, no two of which have the same engine.
func distinctSpec(i int) string {
	pick := func(values ...string) string {
		value := values[i%len(values)]
		i /= len(values)
		return value
	}
	return fmt.Sprintf(`pools:
  Fetch:
    task: "*http.Request"
    result: "*http.Response"
    handler: fetch
    queue: {capacity: 9, kind: %s}
    policy: %s
    workers: {lock_os_thread: %s}
    timings: %s
    panic: %s`,
		pick("array", "linked", "priority, by: http.Request.ContentLength", "keyed, by: http.Request.Host"),
		pick("block", "abort"), pick("false", "true"), pick("false", "true"), pick("recover", "crash"))
}
