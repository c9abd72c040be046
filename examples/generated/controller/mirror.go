package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// marker is a file that shows a folder to be this program's, to remove files from.
const marker = ".mirror"

// mirror has the two folders as roots, so that no name or link leads out of them.
type mirror struct{ source, target *os.Root }

type change string

const (
	unchanged change = ""
	copied    change = "copied"
	removed   change = "removed"
)

func openMirror(source, target string) (m *mirror, err error) {
	m = &mirror{}
	if m.source, err = os.OpenRoot(source); err != nil {
		return nil, err
	}
	if err = claim(target); err == nil {
		m.target, err = os.OpenRoot(target)
	}
	if err != nil {
		return nil, errors.Join(err, m.source.Close())
	}
	return m, nil
}

func claim(folder string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	entries, err := os.ReadDir(folder)
	switch {
	case err != nil:
		return err
	case len(entries) == 0:
		return os.WriteFile(filepath.Join(folder, marker), nil, 0o666)
	case !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == marker }):
		return fmt.Errorf("%s is neither empty nor a mirror", folder)
	}
	return nil
}

func (m *mirror) close() { _, _ = m.source.Close(), m.target.Close() }

func isMirrored(name string) bool {
	return filepath.IsLocal(name) && filepath.Base(name) == name && name[0] != '.' && !strings.Contains(name, "\x00")
}

// names returns those in either folder.
func (m *mirror) names() (names []string, err error) {
	for _, root := range []*os.Root{m.source, m.target} {
		entries, err := fs.ReadDir(root.FS(), ".")
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if isMirrored(entry.Name()) {
				names = append(names, entry.Name())
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// update makes the mirror's file what the source's is now. Two calls for one name must not overlap.
func (m *mirror) update(ctx context.Context, name string) (change, error) {
	want, err := examine(ctx, m.source, name)
	if err != nil {
		return unchanged, err
	}
	have, err := examine(ctx, m.target, name)
	switch {
	case err != nil || have == want:
		return unchanged, err
	case !want.exists:
		return removed, m.target.Remove(name)
	}
	return copied, m.replace(ctx, name, want.mode)
}

// state is that of a regular file. Anything else counts as absent.
type state struct {
	exists bool
	mode   fs.FileMode
	sum    [sha256.Size]byte
}

func examine(ctx context.Context, root *os.Root, name string) (state, error) {
	info, err := root.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return state{}, nil
	} else if err != nil {
		return state{}, err
	}
	hash := sha256.New()
	err = copyFile(ctx, hash, root, name)
	return state{true, info.Mode().Perm(), [sha256.Size]byte(hash.Sum(nil))}, err
}

// replace renames a finished copy into place, so that nobody reads half a file.
func (m *mirror) replace(ctx context.Context, name string, mode fs.FileMode) error {
	partial := fmt.Sprintf(".%x", sha256.Sum256([]byte(name)))
	file, err := m.target.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err == nil {
		err = errors.Join(copyFile(ctx, file, m.source, name), file.Chmod(mode), file.Close())
	}
	if err == nil {
		err = m.target.Rename(partial, name)
	}
	if err != nil {
		_ = m.target.Remove(partial) // or else the next attempt overwrites it
	}
	return err
}

// copyFile goes in pieces, so that a stop need not wait for a large file.
func copyFile(ctx context.Context, to io.Writer, root *os.Root, name string) error {
	file, err := root.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	for ctx.Err() == nil {
		if _, err := io.CopyN(to, file, 1<<20); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return ctx.Err()
}
