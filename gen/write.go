package gen

import (
	"crypto/rand"
	"os"
	"path/filepath"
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
	var staged []string
	defer func() {
		for _, temp := range staged {
			_ = os.Remove(temp) // fails for those that were renamed
		}
	}()
	// A removal stages an empty file, which proves that its folder is writable.
	for _, change := range changes {
		if change.ownsFolder {
			if err := os.MkdirAll(filepath.Dir(change.Path), 0o777); err != nil {
				return err
			}
		}
		// The leading dot hides the file from a build that runs meanwhile.
		temp := filepath.Join(filepath.Dir(change.Path), ".poolgen-"+rand.Text())
		staged = append(staged, temp)
		if err := os.WriteFile(temp, change.New, 0o666); err != nil {
			return err
		}
	}

	for i, change := range changes {
		var err error
		if change.New == nil {
			err = os.Remove(change.Path)
		} else {
			err = os.Rename(staged[i], change.Path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// removeEmptyFolders removes dir and its parents, up to the first that holds anything or is a link.
func removeEmptyFolders(dir string) {
	for ; ; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() || os.Remove(dir) != nil {
			return
		}
	}
}
