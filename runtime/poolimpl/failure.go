package poolimpl

import (
	"errors"
	"fmt"
	"reflect"
)

// ErrorIs is errors.Is for a task's error, which may be a nil pointer that panics in Unwrap.
func ErrorIs(err, target error) bool {
	defer func() { _ = recover() }()
	return errors.Is(err, target)
}

// JoinErrors joins err to a task's earlier error, if it has one.
func JoinErrors(earlier, err error) error {
	if earlier == nil {
		return err
	}
	// A nil pointer may panic in its methods, which would hide err.
	if value := reflect.ValueOf(earlier); value.Kind() == reflect.Pointer && value.IsNil() {
		earlier = fmt.Errorf("the error is a nil %T", earlier)
	}
	return errors.Join(earlier, err)
}

// gaveUpError is the error of a task that was given up, and whose last run failed.
type gaveUpError struct{ reason, failure error }

func (e *gaveUpError) Error() string {
	return e.reason.Error() + "; the last attempt failed with: " + fmt.Sprint(e.failure)
}

func (e *gaveUpError) Unwrap() []error { return []error{e.reason, e.failure} }

// WithLastFailure returns reason, and wraps with it the failure that came before, if any did.
func WithLastFailure(failure, reason error) error {
	if failure == nil {
		return reason
	}
	return &gaveUpError{reason: reason, failure: failure}
}

// WithoutLastFailure undoes WithLastFailure.
func WithoutLastFailure(err error) error {
	if gaveUp, ok := err.(*gaveUpError); ok { //nolint:errorlint // one further down is the task's own
		return gaveUp.reason
	}
	return err
}
