package pools_test

import (
	"errors"
	"io"
	"testing"

	"github.com/poolgen/poolgen/runtime/pools"
)

func TestSentinelsDiffer(t *testing.T) {
	sentinels := []error{pools.ErrRejected, pools.ErrShutdown, pools.ErrDiscarded, pools.ErrGoexit, pools.ErrCoalesced, pools.ErrTooHeavy}
	for i, a := range sentinels {
		for _, b := range sentinels[:i] {
			if errors.Is(a, b) || errors.Is(b, a) || a.Error() == b.Error() {
				t.Errorf("%q cannot be told from %q", a, b)
			}
		}
	}
}

func TestPanicError(t *testing.T) {
	for _, test := range []struct {
		value   any
		message string
		wrapped error
	}{
		{"boom", "panic: boom", nil},
		{42, "panic: 42", nil},
		{io.EOF, "panic: EOF", io.EOF},
	} {
		err := &pools.PanicError{Value: test.value, Stack: []byte("goroutine 1")}
		if got := err.Error(); got != test.message {
			t.Errorf("Error() = %q, want %q", got, test.message)
		}
		if got := errors.Unwrap(err); !errors.Is(got, test.wrapped) {
			t.Errorf("%q unwraps to %v, want %v", err, got, test.wrapped)
		}
	}
}

func TestTaskErrorLeadsToItsCause(t *testing.T) {
	panicked := &pools.PanicError{Value: io.EOF}
	err := errors.Join(&pools.TaskError{Index: 3, Err: panicked})

	if got, want := err.Error(), "task 3: panic: EOF"; got != want {
		t.Errorf("Error() = %q, want %q", got, want)
	}
	if got, _ := errors.AsType[*pools.PanicError](err); got != panicked {
		t.Errorf("found the PanicError %v, want %v", got, panicked)
	}
	if !errors.Is(err, io.EOF) {
		t.Errorf("%q does not wrap the panic's value", err)
	}
}
