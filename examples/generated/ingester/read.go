package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"
)

const maxLine = 1 << 20 // with its end

var errTooLong = errors.New("longer than 1 MiB")

type record struct {
	line int
	text string
}

func (r record) size() int { return len(r.text) }

// read submits the lines of input, and waits whenever the pool is full. Its error names the first
// line that it has not dealt with.
func (in *ingester) read(ctx context.Context, pool *storePool, input io.Reader) error {
	source := interruptible(ctx, input)
	defer func() { _ = source.Close() }()
	lines := bufio.NewReaderSize(source, maxLine)
	for n := 1; ; n++ {
		text, err := nextLine(lines)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, errTooLong):
			in.refuse(n, err)
			continue
		case err != nil:
		case len(bytes.TrimSpace(text)) == 0:
		case !json.Valid(text) || !utf8.Valid(text):
			in.setAside(record{n, string(text)}, errors.New("not JSON"))
		default:
			err = pool.Execute(ctx, record{n, string(text)})
		}
		if err != nil {
			return fmt.Errorf("stopped before line %d: %w", n, cmp.Or(context.Cause(ctx), err))
		}
	}
}

// nextLine returns a line without its end, valid until the next call. It skips one that overflows
// the buffer, where a bufio.Scanner would give up on the rest of the input.
func nextLine(lines *bufio.Reader) ([]byte, error) {
	text, err := lines.ReadSlice('\n')
	tooLong := false
	for errors.Is(err, bufio.ErrBufferFull) {
		tooLong = true
		_, err = lines.ReadSlice('\n')
	}
	switch {
	case err != nil && (!errors.Is(err, io.EOF) || len(text) == 0):
		return nil, err
	case tooLong:
		return nil, errTooLong
	}
	return bytes.TrimRight(text, "\r\n"), nil
}

// interruptible returns a reader of input that fails when ctx ends, even while input is silent.
func interruptible(ctx context.Context, input io.Reader) io.ReadCloser {
	r, w := io.Pipe()
	stop := context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	go func() {
		defer stop()
		_, err := io.Copy(w, input)
		w.CloseWithError(err)
	}()
	return r
}
