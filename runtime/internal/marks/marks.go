package marks

import (
	"time"

	"github.com/poolgen/poolgen/runtime/internal/hidden"
)

// pools.Permanent and pools.RetryAfter put a mark on an error. A mark applies only in the first
// pool with retry that it meets, and that pool wraps the error to say so.

// Advice is what the marks on an error say of another attempt.
type Advice struct {
	Permanent bool
	HasDelay  bool
	Delay     time.Duration
}

// Add records err if that is itself a mark, and does not unwrap it. Of two delays, the one that is added first counts.
func (a *Advice) Add(err error) {
	switch mark := err.(type) { //nolint:errorlint // the caller does the unwrapping
	case *hidden.Permanent:
		a.Permanent = true
	case *hidden.Delayed:
		if !a.HasDelay {
			a.HasDelay = true
			a.Delay = mark.Delay
		}
	}
}

// Handled is an error whose marks a pool has acted on.
type Handled struct{ Err error }

func (e *Handled) Error() string { return e.Err.Error() }
func (e *Handled) Unwrap() error { return e.Err }

// In returns what the marks in err say, leaving out those that a pool has obeyed. It also
// reports whether err has any mark at all.
func In(err error) (a Advice, marked bool) {
	// A nil pointer that a task returned as its error may panic in Unwrap.
	defer func() { _ = recover() }()
	var visit func(error)
	visit = func(err error) {
		a.Add(err)
		if a != (Advice{}) {
			marked = true
		}
		switch wrapper := err.(type) { //nolint:errorlint // errors.As cannot leave out a part of the tree
		case *Handled:
			marked = true
		case interface{ Unwrap() error }:
			visit(wrapper.Unwrap())
		case interface{ Unwrap() []error }:
			for _, wrapped := range wrapper.Unwrap() {
				visit(wrapped)
			}
		}
	}
	visit(err)
	return a, marked
}
