package gen

import (
	"io"
	"os"

	"github.com/poolgen/poolgen/spec"
)

// parseSpecs returns as much of each spec as is free of errors, so that the
// later stages can report theirs in the same run.
func parseSpecs(paths []string) ([]*spec.File, spec.Diagnostics, error) {
	var files []*spec.File
	var diags spec.Diagnostics
	for _, path := range paths {
		data, err := readSpec(path)
		if err != nil {
			return nil, nil, err
		}
		file, fileDiags := spec.Parse(path, data)
		diags = append(diags, fileDiags...)
		if file != nil && len(file.Pools) > 0 {
			files = append(files, file)
		}
	}
	return files, diags, nil
}

// readSpec reads no more of a file than it takes for spec.Parse to refuse it.
func readSpec(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, spec.MaxBytes+1))
}
