package pools

import (
	"fmt"
	"slices"
)

// BatchErrors gives each task of a batch its own outcome: it has one entry for each, in the
// order in which the handler got them, and nil where the task succeeded. It may be wrapped,
// and [Permanent] or [RetryAfter] around it applies to each task that failed. Joined with
// another error, it fails the whole batch.
//
// If a handler returns the wrong number of entries, or of results while any task succeeded, all the tasks
// fail without a retry, and with an error that says so.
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
