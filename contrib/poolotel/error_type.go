package poolotel

import (
	"errors"
	"fmt"
	"path"
	"reflect"
	"strings"

	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"

	"github.com/poolgen/poolgen/runtime/pools"
)

// errorType returns what semconv.ErrorType would make of err without the runtime's private
// wrappers, such as that of pools.Permanent, which say nothing about what went wrong.
func errorType(err error) (name string) {
	defer func() {
		// A nil pointer that a task returned as its error may panic in Unwrap or ErrorType.
		if recover() != nil {
			name = fmt.Sprintf("%T", err)
		}
	}()
	named := semconv.ErrorType(err)
	for link := err; link != nil; link = onlyCause(link) {
		if isPrivateWrapper(link) && named == semconv.ErrorType(link) {
			named = semconv.ErrorType(errors.Unwrap(link))
		}
	}
	return named.Value.AsString()
}

// onlyCause returns the error that err wraps, or nil if it wraps none or several.
func onlyCause(err error) error {
	joined, ok := err.(interface{ Unwrap() []error })
	if ok && len(joined.Unwrap()) == 1 {
		return joined.Unwrap()[0]
	}
	return errors.Unwrap(err)
}

// publicPackage is the one package of the runtime whose types a user can name.
var publicPackage = reflect.TypeFor[pools.PanicError]().PkgPath()

// isPrivateWrapper reports whether err wraps another, and has a type of the runtime that users cannot name.
func isPrivateWrapper(err error) bool {
	t := reflect.TypeOf(err)
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	inRuntime := strings.HasPrefix(t.PkgPath(), path.Dir(publicPackage)+"/")
	return inRuntime && t.PkgPath() != publicPackage && errors.Unwrap(err) != nil
}
