package withpools

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/poolgen/poolgen/gen"
)

const (
	tag      = "withpools"
	specName = "withpools.yaml"
)

// writeOverlay writes the pools of the specs in specDirs, and the other files, into scratch.
// It returns the file with which the go command's -overlay flag shows each at its own path.
func writeOverlay(specDirs []string, files map[string]string, scratch string) (string, error) {
	changes, err := plan(specDirs)
	if err != nil {
		return "", err
	}
	for path, content := range files {
		changes = append(changes, gen.Change{Path: path, New: []byte(content)})
	}

	overlay := struct{ Replace map[string]string }{make(map[string]string)}
	for i, change := range changes {
		if change.New == nil {
			overlay.Replace[change.Path] = "" // hides the file
			continue
		}
		// The number tells apart the files of one name in different folders.
		file := filepath.Join(scratch, fmt.Sprintf("%d_%s", i, filepath.Base(change.Path)))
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

// plan generates the pools of the specs in specDirs, in memory, and prints the diagnostics.
func plan(specDirs []string) ([]gen.Change, error) {
	var specs []string
	for _, dir := range specDirs {
		spec, err := filepath.Abs(filepath.Join(dir, specName))
		if err != nil {
			return nil, err
		}
		specs = append(specs, spec)
	}
	changes, diags, err := gen.Plan(specs, tag)
	if err != nil {
		return nil, err
	}
	for _, diag := range diags {
		fmt.Fprintln(os.Stderr, diag)
	}
	if diags.HasErrors() {
		return nil, errors.New("the pools could not be generated")
	}
	return changes, nil
}
