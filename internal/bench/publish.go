//go:build withpools

package main

import (
	"os"
	"path/filepath"

	"github.com/poolgen/poolgen/internal/bench/manual"
)

// publish puts r's table between its markers in the page, and redraws the chart if r
// is what that shows.
func publish(docs string, r result) error {
	if err := manual.Replace(filepath.Join(docs, "performance.md"), r.name, r.table()); err != nil || r.name != tiny.name {
		return err
	}
	return os.WriteFile(filepath.Join(docs, "performance.svg"), []byte(r.chart()), 0o666)
}
