//go:build withpools

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// publish puts r's table between its markers in the page, and redraws the chart if r
// is what that shows.
func publish(docs string, r result) error {
	path := filepath.Join(docs, "performance.md")
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	opening, closing := "<!-- "+r.name+" -->\n", "<!-- /"+r.name+" -->"
	before, rest, _ := strings.Cut(string(page), opening)
	_, after, found := strings.Cut(rest, closing)
	if !found {
		return fmt.Errorf("%s lacks the markers %s and %s", path, strings.TrimSpace(opening), closing)
	}
	if err := os.WriteFile(path, []byte(before+opening+r.table()+closing+after), 0o666); err != nil || r.name != tiny.name {
		return err
	}
	return os.WriteFile(filepath.Join(docs, "performance.svg"), []byte(r.chart()), 0o666)
}
