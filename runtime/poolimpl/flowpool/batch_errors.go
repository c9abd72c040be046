package flowpool

import (
	"github.com/poolgen/poolgen/runtime/internal/marks"
	"github.com/poolgen/poolgen/runtime/pools"
)

// batchErrorsIn returns the BatchErrors that err is or wraps, unless that is joined with another
// error. The marks on its wrappers are put on each entry that failed.
func batchErrorsIn(err error) (entries pools.BatchErrors, found bool) {
	// A nil pointer that a task returned as its error may panic in Unwrap.
	defer func() { _ = recover() }()
	var outer marks.Advice
	for {
		switch wrapper := err.(type) { //nolint:errorlint // errors.As would look inside a joined error too
		case pools.BatchErrors:
			return markEach(wrapper, outer), true
		case *pools.PanicError:
			return nil, false // what it wraps is not what the handler returned
		case *marks.Handled:
			entries, found = batchErrorsIn(wrapper.Err)
			return markEach(markHandled(entries, wrapper.OnlyThrottled), outer), found
		case interface{ Unwrap() error }:
			outer.Add(err)
			err = wrapper.Unwrap()
		default:
			return nil, false
		}
	}
}

// markHandled wraps each entry, so that no other pool acts on the marks that one has obeyed.
func markHandled(entries pools.BatchErrors, onlyThrottled bool) pools.BatchErrors {
	wrapped := make(pools.BatchErrors, len(entries))
	for i, err := range entries {
		if err != nil {
			wrapped[i] = &marks.Handled{Err: err, OnlyThrottled: onlyThrottled}
		}
	}
	return wrapped
}

// markEach wraps each entry in the marks that wrapped them all.
func markEach(entries pools.BatchErrors, outer marks.Advice) pools.BatchErrors {
	if outer == (marks.Advice{}) {
		return entries
	}
	marked := make(pools.BatchErrors, len(entries))
	for i, err := range entries {
		marked[i] = withMarks(err, outer)
	}
	return marked
}

// withMarks returns err with the marks that a stands for.
func withMarks(err error, a marks.Advice) error {
	if a.HasDelay {
		err = pools.RetryAfter(err, a.Delay)
	}
	if a.Throttled {
		err = pools.Throttled(err, a.Pause)
	}
	if a.Permanent {
		err = pools.Permanent(err)
	}
	return err
}
