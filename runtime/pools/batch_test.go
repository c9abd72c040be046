package pools_test

import (
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/poolgen/poolgen/runtime/pools"
)

func TestBatchErrorsSaysHowManyFailed(t *testing.T) {
	for want, errs := range map[string]pools.BatchErrors{
		"0 of 0 tasks failed":                      nil,
		"0 of 2 tasks failed":                      {nil, nil},
		"2 of 3 tasks failed, the first with: EOF": {nil, io.EOF, io.ErrClosedPipe},
	} {
		if got := errs.Error(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestBatchErrorsUnwrapsToItsFailures(t *testing.T) {
	errs := pools.BatchErrors{nil, io.EOF, nil, io.ErrClosedPipe}
	if got := errs.Unwrap(); !slices.Equal(got, []error{io.EOF, io.ErrClosedPipe}) {
		t.Errorf("got %v", got)
	}
	if !slices.Equal(errs, pools.BatchErrors{nil, io.EOF, nil, io.ErrClosedPipe}) {
		t.Errorf("Unwrap changed the entries to %#v", errs)
	}
	if !errors.Is(errs, io.ErrClosedPipe) || errors.Is(errs, io.ErrShortWrite) {
		t.Error("errors.Is does not follow the entries")
	}
}
