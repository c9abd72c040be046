package main

import (
	"fmt"
	"io"
	"io/fs"
	"strings"
)

const barWidth = 30

type progressBar struct {
	terminal io.Writer
	total    int
}

// newProgressBar returns a bar that shows nothing unless w is a terminal.
func newProgressBar(w io.Writer, total int) progressBar {
	if !isTerminal(w) || total == 0 {
		w = io.Discard
	}
	return progressBar{terminal: w, total: total}
}

// show leaves the cursor at the start of the bar, so that the next bar or a line of the log covers it.
func (b progressBar) show(done int) {
	filled := strings.Repeat("#", barWidth*done/max(b.total, 1))
	fmt.Fprintf(b.terminal, "[%-*s] %d/%d\r", barWidth, filled, done, b.total)
}

func (b progressBar) finish() { fmt.Fprintln(b.terminal) }

func isTerminal(w io.Writer) bool {
	file, ok := w.(interface{ Stat() (fs.FileInfo, error) })
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&fs.ModeCharDevice != 0
}
