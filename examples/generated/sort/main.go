// Sort prints a file's lines in byte order, as "LC_ALL=C sort" does, sorting on every processor.
//
//	go run ./examples/generated/sort FILE
package main

//go:generate go tool poolgen

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: sort FILE")
		os.Exit(2)
	}
	if err := sortFile(os.Args[1], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "sort:", err)
		os.Exit(2)
	}
}

func sortFile(name string, out io.Writer) error {
	text, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	var lines [][]byte
	for line := range bytes.Lines(text) {
		lines = append(lines, bytes.TrimSuffix(line, []byte("\n")))
	}

	pool, err := newSortPool()
	if err != nil {
		return err
	}
	defer func() { _ = pool.Close() }()
	if err := pool.Call(context.Background(), run{lines, make([][]byte, len(lines))}); err != nil {
		return err
	}

	w := bufio.NewWriter(out) // which keeps its first error for Flush
	for _, line := range lines {
		_, _ = w.Write(line)
		_ = w.WriteByte('\n')
	}
	return w.Flush()
}
