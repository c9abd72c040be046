package main

import (
	"context"
	"io/fs"
	"log"
	"os"
	"strings"
	"sync/atomic"
)

// meter adds up the sizes of files. Its methods return an error only if the whole walk has to stop.
type meter struct {
	pool       *folderPool
	report     *log.Logger
	incomplete atomic.Bool // something could not be read
}

// measure returns the size of all that is at or below path.
func (m *meter) measure(ctx context.Context, path string, info fs.FileInfo) (int64, error) {
	switch {
	case info.IsDir():
		return m.pool.Call(ctx, path)
	case info.Mode().IsRegular():
		return info.Size(), nil
	}
	return 0, nil
}

// measureFolder is the pool's handler. While it waits for the subfolders it lends them its place in
// the pool, so one worker is enough for a tree of any depth.
func (m *meter) measureFolder(ctx context.Context, folder string) (int64, error) {
	// On failure ReadDir still returns the entries that it could read.
	entries, err := os.ReadDir(folder)
	if err != nil {
		m.leaveOut(err)
	}

	// filepath.Join would take "link/.." to mean the folder that the link is in.
	prefix := strings.TrimSuffix(folder, "/") + "/"
	var total int64
	var subfolders []string
	for _, entry := range entries {
		switch {
		case ctx.Err() != nil:
			return 0, ctx.Err()
		case entry.IsDir():
			subfolders = append(subfolders, prefix+entry.Name())
		case entry.Type().IsRegular():
			total += m.measureFile(entry)
		}
	}

	sizes, err := m.pool.InvokeAll(ctx, subfolders)
	if err != nil {
		return 0, err
	}
	for _, size := range sizes {
		total += size
	}
	return total, nil
}

func (m *meter) measureFile(entry fs.DirEntry) int64 {
	info, err := entry.Info()
	if err != nil {
		m.leaveOut(err)
		return 0
	}
	return info.Size()
}

// leaveOut reports something that could not be read.
func (m *meter) leaveOut(err error) {
	m.report.Print(err)
	m.incomplete.Store(true)
}
