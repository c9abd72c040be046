package testmod

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
)

const poolgenModule = "github.com/poolgen/poolgen"

// checkoutDir returns the root of the poolgen module under test.
var checkoutDir = sync.OnceValues(func() (string, error) {
	root, err := runGo("", nil, "list", "-m", "-f", "{{.Dir}}", poolgenModule)
	if err != nil {
		return "", err
	}
	return root, declareInputs(root)
})

// poolgenBinary builds the command. The binary lives in Go's build cache, so that
// test processes share it and none has to remove it.
var poolgenBinary = sync.OnceValues(func() (string, error) {
	root, err := checkoutDir()
	if err != nil {
		return "", err
	}
	forHost := []string{"GOOS=", "GOARCH="}
	return runGo(root, forHost, "tool", "-n", "poolgen")
})

// declareInputs keeps go test from serving a stale pass. Its cache knows the files and variables
// that the test process reads, but not those that child processes read, so this reads them too.
// Opening a folder makes the name, size and time of each entry count.
func declareInputs(root string) error {
	for _, name := range []string{"GOARCH", "GOFLAGS", "GOEXPERIMENT", "CGO_ENABLED", "CC"} {
		_ = os.Getenv(name)
	}

	const ownSources = `{{if and .Module .Module.Main}}{{println .Dir}}` +
		`{{range .EmbedFiles}}{{$.Dir}}/{{println .}}{{end}}{{end}}`
	sources, err := runGo(root, nil, "list", "-deps", "-f", ownSources, "./cmd/poolgen", "./runtime/...")
	if err != nil {
		return err
	}
	paths := strings.FieldsFunc(sources, func(r rune) bool { return r == '\n' })
	for _, path := range append(paths, filepath.Join(root, "go.mod"), filepath.Join(root, "go.sum")) {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		if err := file.Close(); err != nil {
			return err
		}
	}
	return nil
}
