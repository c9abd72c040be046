package gen

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
)

// Write applies changes. Each file is replaced atomically, and none until all
// the new content is on disk, so a full disk or a read-only folder leaves the
// output as it was.
func Write(changes []Change) error {
	defer func() {
		for _, change := range changes {
			if change.ownsFolder {
				removeEmptyFolders(filepath.Dir(change.Path))
			}
		}
	}()
	removeLeftovers(changes)
	staged := make([]string, len(changes))
	defer func() {
		for _, temp := range staged {
			_ = os.Remove(temp) // fails for those that were renamed
		}
	}()
	for i, change := range changes {
		// The leading dot hides the file from a build that runs meanwhile.
		staged[i] = filepath.Join(filepath.Dir(change.Path), ".poolgen-"+rand.Text())
		if err := change.stage(staged[i]); err != nil {
			return err
		}
	}
	for i, change := range changes {
		if err := change.commit(staged[i]); err != nil {
			return err
		}
	}
	return nil
}

// stage writes the new content to temp. A removal stages an empty file, which proves that its
// folder is writable, unless another generator has removed the folder too.
func (c Change) stage(temp string) error {
	if c.ownsFolder && c.New != nil {
		if err := os.MkdirAll(filepath.Dir(temp), 0o777); err != nil {
			return err
		}
	}
	err := os.WriteFile(temp, c.New, 0o666)
	if c.New == nil && errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// commit applies a staged change, whatever another generator has done meanwhile.
func (c Change) commit(temp string) error {
	if c.New == nil {
		if err := os.Remove(c.Path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	// A concurrent generator may remove temp as a leftover, and then it is staged again. The loop
	// ends, since each generator looks for leftovers only once.
	for {
		if err := os.Rename(temp, c.Path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := c.stage(temp); err != nil {
			return err
		}
	}
}

// stagedName matches the temporary files that hold new content until it is renamed into place.
var stagedName = regexp.MustCompile(`^\.poolgen-[A-Z2-7]{26,}$`)

// removeLeftovers removes what a generator that was killed had staged for the same folders.
func removeLeftovers(changes []Change) {
	swept := make(map[string]bool)
	for _, change := range changes {
		dir := filepath.Dir(change.Path)
		if swept[dir] {
			continue
		}
		swept[dir] = true
		entries, _ := os.ReadDir(dir) // it need not exist
		for _, entry := range entries {
			if entry.Type().IsRegular() && stagedName.MatchString(entry.Name()) {
				_ = os.Remove(filepath.Join(dir, entry.Name())) // a leftover does no harm
			}
		}
	}
}

// removeEmptyFolders removes dir and its parents, up to the first that holds anything or is a link.
func removeEmptyFolders(dir string) {
	for {
		info, err := os.Lstat(dir)
		if err != nil || !info.IsDir() {
			return
		}
		if err := os.Remove(dir); err != nil {
			return
		}
		dir = filepath.Dir(dir)
	}
}
