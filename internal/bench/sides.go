//go:build withpools

package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
)

// generating stands in for a workload in a comparison, to time the poolgen command.
var generating = workload{name: "generate", unit: "ms"}

// compareSides compares the folders old and new in dir, which scripts/compare-speed has filled.
// Each holds this command, built with the side's generator and runtime, and the side's source.
func compareSides(dir string, selected []workload, rounds int, out io.Writer) error {
	var cells, slower int
	for _, w := range selected {
		sample := func(side string) ([]reading, error) { return sampleBench(filepath.Join(dir, side, "bench"), w) }
		if w.name == generating.name {
			if _, err := exec.LookPath("go"); err != nil {
				fmt.Fprintln(out, "\nGenerating is not compared, since poolgen needs the go command.")
				continue
			}
			sample = func(side string) ([]reading, error) { return sampleGenerating(filepath.Join(dir, side, "source")) }
		}
		pairs, err := alternate(rounds, sample)
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		fmt.Fprintf(out, "\n## %s\n\n| %s, %d rounds | old | new | new/old | noise | |\n|---|--:|--:|--:|--:|---|\n", w.name, w.unit, rounds)
		for _, p := range pairs {
			fmt.Fprintln(out, p)
			if cells++; p.slower() {
				slower++
			}
		}
	}
	fmt.Fprintf(out, "\n%d of %d cells are more than %.0f%% slower beyond the noise.\n", slower, cells, 100*tolerance)
	return nil
}

// sampleBench starts a process for each round, so that no side keeps a lucky layout of memory.
func sampleBench(binary string, w workload) ([]reading, error) {
	text, err := outputOf(binary, "-raw", "-workloads", w.name)
	if err != nil {
		return nil, err
	}
	return parseRaw(text)
}

var generateLine = regexp.MustCompile(`(?m)^BenchmarkGenerate/(specs=\d+)\S*\s+\d+\s+(\d+) ns/op`)

func sampleGenerating(source string) ([]reading, error) {
	text, err := outputOf("go", "-C", source, "test", "./cmd/poolgen", "-trimpath", "-run=^$", "-bench=^BenchmarkGenerate$", "-benchtime=1x")
	if err != nil {
		return nil, err
	}
	var readings []reading
	for _, match := range generateLine.FindAllStringSubmatch(text, -1) {
		nanos, err := strconv.ParseFloat(match[2], 64)
		if err != nil {
			return nil, err
		}
		readings = append(readings, reading{match[1], nanos / 1e6})
	}
	return readings, nil
}

func outputOf(program string, args ...string) (string, error) {
	cmd := exec.Command(program, args...)
	cmd.Stderr = os.Stderr
	text, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, text)
	}
	return string(text), nil
}
