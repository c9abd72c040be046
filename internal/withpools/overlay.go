package withpools

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/poolgen/poolgen/gen"
)

const (
	tag      = "withpools"
	specName = "withpools.yaml"
)

// writeOverlay generates the pools of the spec in specDir into scratch. It returns the file
// with which the go command's -overlay flag shows them beside the spec.
func writeOverlay(specDir, scratch string) (string, error) {
	spec, err := filepath.Abs(filepath.Join(specDir, specName))
	if err != nil {
		return "", err
	}
	changes, diags, err := gen.Plan([]string{spec}, tag)
	if err != nil {
		return "", err
	}
	for _, diag := range diags {
		fmt.Fprintln(os.Stderr, diag)
	}
	if diags.HasErrors() {
		return "", fmt.Errorf("%s has errors", spec)
	}

	overlay := struct{ Replace map[string]string }{make(map[string]string)}
	for _, change := range changes {
		if change.New == nil {
			overlay.Replace[change.Path] = "" // hides the file
			continue
		}
		file := filepath.Join(scratch, filepath.Base(change.Path))
		if err := os.WriteFile(file, change.New, 0o666); err != nil {
			return "", err
		}
		overlay.Replace[change.Path] = file
	}
	content, err := json.Marshal(overlay)
	if err != nil {
		return "", err
	}
	path := filepath.Join(scratch, "overlay.json")
	return path, os.WriteFile(path, content, 0o666)
}
