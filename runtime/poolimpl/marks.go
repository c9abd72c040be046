package poolimpl

import (
	"time"

	"github.com/poolgen/poolgen/runtime/internal/hidden"
	"github.com/poolgen/poolgen/runtime/pools"
)

// pools.Permanent and pools.RetryAfter put a mark on an error. A mark speaks only to the first
// pool with retry that it meets, and that pool wraps the error to say so.

// advice is what the marks on an error say of another attempt.
type advice struct {
	permanent bool
	hasDelay  bool
	delay     time.Duration
}

// add takes up err if that is itself a mark. Of two delays, the one that is added first counts.
func (a *advice) add(err error) {
	switch mark := err.(type) { //nolint:errorlint // the caller does the unwrapping
	case *hidden.Permanent:
		a.permanent = true
	case *hidden.Delayed:
		if !a.hasDelay {
			a.hasDelay, a.delay = true, mark.Delay
		}
	}
}

// mark returns err with the marks that a stands for.
func (a advice) mark(err error) error {
	if a.hasDelay {
		err = pools.RetryAfter(err, a.delay)
	}
	if a.permanent {
		err = pools.Permanent(err)
	}
	return err
}

// obeyed is an error whose marks a pool has acted on.
type obeyed struct{ err error }

func (e *obeyed) Error() string { return e.err.Error() }
func (e *obeyed) Unwrap() error { return e.err }

// adviceIn returns what the marks in err say, leaving out those that a pool has obeyed. It also
// reports whether err has any mark at all.
func adviceIn(err error) (a advice, marked bool) {
	// A nil pointer that a task returned as its error may panic in Unwrap.
	defer func() { _ = recover() }()
	var visit func(error)
	visit = func(err error) {
		a.add(err)
		marked = marked || a != advice{}
		switch wrapper := err.(type) { //nolint:errorlint // errors.As cannot leave out a part of the tree
		case *obeyed:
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

// batchErrorsIn returns the BatchErrors that err is or wraps, unless that is joined with another
// error. The marks on its wrappers are put on each entry that failed.
func batchErrorsIn(err error) (entries pools.BatchErrors, found bool) {
	// A nil pointer that a task returned as its error may panic in Unwrap.
	defer func() { _ = recover() }()
	var marks advice
	for {
		switch wrapper := err.(type) { //nolint:errorlint // errors.As would look inside a joined error too
		case pools.BatchErrors:
			return markEach(wrapper, marks), true
		case *pools.PanicError:
			return nil, false // what it wraps is not what the handler returned
		case *obeyed:
			entries, found = batchErrorsIn(wrapper.err)
			return markEach(obeyEach(entries), marks), found
		case interface{ Unwrap() error }:
			marks.add(err)
			err = wrapper.Unwrap()
		default:
			return nil, false
		}
	}
}

// obeyEach keeps the marks on entries from steering another pool.
func obeyEach(entries pools.BatchErrors) pools.BatchErrors {
	wrapped := make(pools.BatchErrors, len(entries))
	for i, err := range entries {
		if err != nil {
			wrapped[i] = &obeyed{err}
		}
	}
	return wrapped
}

func markEach(entries pools.BatchErrors, marks advice) pools.BatchErrors {
	if marks == (advice{}) {
		return entries
	}
	marked := make(pools.BatchErrors, len(entries))
	for i, err := range entries {
		marked[i] = marks.mark(err)
	}
	return marked
}
