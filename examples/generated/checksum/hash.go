package main

import (
	"context"
	"crypto/sha256"
	"io"
	"os"
)

// hashFile is the pool's handler. It streams the file, so memory does not grow with its size.
func hashFile(ctx context.Context, f file) (sum [sha256.Size]byte, err error) {
	if f.err != nil {
		return sum, f.err
	}
	content, err := os.Open(f.path)
	if err != nil {
		return sum, err
	}
	defer content.Close() //nolint:errcheck // Nothing was written.

	hash := sha256.New()
	if _, err := io.Copy(hash, contextReader{ctx, content}); err != nil {
		return sum, err
	}
	return [sha256.Size]byte(hash.Sum(nil)), nil
}

// contextReader fails once ctx has ended, so that Ctrl-C need not wait for the end of a large file.
type contextReader struct {
	ctx    context.Context
	reader io.Reader
}

func (r contextReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.reader.Read(p)
}
