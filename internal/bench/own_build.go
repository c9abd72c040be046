//go:build withpools

package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
)

var errNotInThisBuild = errors.New("this build lacks the workload's tag")

// runInOwnBuild has another process, built with w's tag, measure w and print and publish its table.
func runInOwnBuild(w workload, rounds int, docs string, out io.Writer) error {
	cmd := exec.Command("go", "run", "-tags", w.tag, ".", "-workloads", w.name, "-rounds", strconv.Itoa(rounds), "-write", docs)
	cmd.Stdout = out
	cmd.Stderr = os.Stderr
	fmt.Fprintf(out, "\nWith the build tag %s:\n", w.tag)
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", cmd, err)
	}
	return nil
}
