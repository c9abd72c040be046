package pools_test

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/marks"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestMarksLeaveAnErrorAsItIs(t *testing.T) {
	for name, mark := range map[string]func(error) error{
		"Permanent":  pools.Permanent,
		"RetryAfter": func(err error) error { return pools.RetryAfter(err, time.Second) },
		"Throttled":  func(err error) error { return pools.Throttled(err, time.Second) },
	} {
		t.Run(name, func(t *testing.T) {
			if err := mark(nil); err != nil {
				t.Errorf("nil became %#v", err)
			}
			cause := &fs.PathError{Op: "open", Path: "a", Err: fs.ErrNotExist}
			err := mark(cause)
			if err.Error() != cause.Error() {
				t.Errorf("the text is %q, want %q", err, cause)
			}
			if found, _ := errors.AsType[*fs.PathError](errors.Unwrap(err)); found != cause {
				t.Errorf("it unwraps to %v, want %v", found, cause)
			}
			if !errors.Is(fmt.Errorf("wrapped: %w", err), fs.ErrNotExist) {
				t.Error("wrapping hides the cause")
			}
		})
	}
}

func TestThrottledAsksForAPauseOnlyIfItIsPositive(t *testing.T) {
	for asked, pause := range map[time.Duration]time.Duration{time.Second: time.Second, 0: 0, -time.Second: 0} {
		got, _ := marks.In(fmt.Errorf("wrapped: %w", pools.Throttled(fs.ErrClosed, asked)))
		if want := (marks.Advice{Throttled: true, Pause: pause}); got != want {
			t.Errorf("for %v the advice is %+v, want %+v", asked, got, want)
		}
	}
}

func TestAttemptOutsideAPoolIsOne(t *testing.T) {
	if got := pools.Attempt(t.Context()); got != 1 {
		t.Errorf("got %d", got)
	}
}
