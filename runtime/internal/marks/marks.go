package marks

import (
	"time"

	"github.com/poolgen/poolgen/runtime/internal/hidden"
)

// pools.Permanent, pools.RetryAfter and pools.Throttled put a mark on an error. The first two apply only
// in the first pool with retry that they meet, and the last in the first flow pool. That pool wraps the
// error to say so.

// Advice is what the marks on an error say of another attempt.
type Advice struct {
	Permanent bool
	HasDelay  bool
	Throttled bool
	Delay     time.Duration // from pools.RetryAfter
	Pause     time.Duration // from pools.Throttled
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
	case *hidden.Throttled:
		if !a.Throttled {
			a.Throttled = true
			a.Pause = mark.Pause
		}
	}
}

// Handled is an error whose marks a pool has acted on.
type Handled struct {
	Err error
	// OnlyThrottled says that the pool has no retry, so that the other marks still apply.
	OnlyThrottled bool
}

func (e *Handled) Error() string { return e.Err.Error() }
func (e *Handled) Unwrap() error { return e.Err }

// In returns what the marks in err say, leaving out those that a pool has obeyed. It also
// reports whether err has any mark at all.
func In(err error) (a Advice, marked bool) {
	// A nil pointer that a task returned as its error may panic in Unwrap.
	defer func() { _ = recover() }()
	var visit func(err error, throttledIsHandled bool)
	visit = func(err error, throttledIsHandled bool) {
		_, isThrottled := err.(*hidden.Throttled) //nolint:errorlint // visit does the unwrapping
		if !isThrottled || !throttledIsHandled {
			a.Add(err)
		}
		if a != (Advice{}) {
			marked = true
		}
		switch wrapper := err.(type) { //nolint:errorlint // errors.As cannot leave out a part of the tree
		case *Handled:
			marked = true
			if wrapper.OnlyThrottled {
				visit(wrapper.Err, true)
			}
		case interface{ Unwrap() error }:
			visit(wrapper.Unwrap(), throttledIsHandled)
		case interface{ Unwrap() []error }:
			for _, wrapped := range wrapper.Unwrap() {
				visit(wrapped, throttledIsHandled)
			}
		}
	}
	visit(err, false)
	return a, marked
}

// IsHandled reports whether the outermost wrapper of err is that of a pool which has acted on its marks.
func IsHandled(err error) bool {
	_, is := err.(*Handled) //nolint:errorlint // Only the outermost counts.
	return is
}
