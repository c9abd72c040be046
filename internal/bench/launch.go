//go:build !withpools

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/poolgen/poolgen/internal/withpools"
)

func main() {
	command := withpools.Command{SpecDir: "."}
	if builtWith(timedLockTag) {
		command.Files = timedLockOverlay()
	}
	withpools.Exit(command.Run(os.Args[1:]))
}

// timedLockOverlay returns the file of the pools' lock, with package timedlock imported as sync.
// Nothing else in that file matters here, so long as it uses no more of sync than a Mutex.
func timedLockOverlay() map[string]string {
	list := exec.Command("go", "list", "-f", "{{.Dir}}", "github.com/poolgen/poolgen/runtime/poolimpl")
	list.Stderr = os.Stderr
	dir, err := list.Output()
	if err != nil {
		withpools.Exit(fmt.Errorf("finding the runtime: %w", err))
	}
	path := filepath.Join(strings.TrimSpace(string(dir)), "mutex.go")
	source, err := os.ReadFile(path)
	if err != nil {
		withpools.Exit(err)
	}
	timed := strings.Replace(string(source), `"sync"`, `sync "github.com/poolgen/poolgen/internal/bench/timedlock"`, 1)
	return map[string]string{path: timed}
}
