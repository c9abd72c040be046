package pools

import (
	"fmt"
	"slices"
)

// BatchErrors gives each task of a batch its own fate: it has one entry for each, in the
// order in which the handler got them, and nil where the task succeeded. A batch handler
// must return it as it is. Wrapped, it fails the whole batch like any other error.
type BatchErrors []error

func (e BatchErrors) Error() string {
	failures := e.Unwrap()
	if len(failures) == 0 {
		return fmt.Sprintf("0 of %d tasks failed", len(e))
	}
	return fmt.Sprintf("%d of %d tasks failed, the first with: %v", len(failures), len(e), failures[0])
}

// Unwrap returns the entries that are not nil.
func (e BatchErrors) Unwrap() []error {
	return slices.DeleteFunc(slices.Clone(e), func(err error) bool { return err == nil })
}
