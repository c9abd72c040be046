package specialise

import (
	"fmt"
	"go/token"
)

// templateError says that a template breaks a rule. It is raised as a panic, so that the
// recursive functions of this package need not pass errors up, and never leaves the package as one.
type templateError struct{ error }

// failf abandons the work with an error at a position in the templates. It does not return.
func (p *program) failf(at token.Pos, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	panic(templateError{fmt.Errorf("templates/%s: %s", p.fset.Position(at), message)})
}

// recoverTemplateError, when deferred, stores a template's error in err. Other panics go on.
func recoverTemplateError(err *error) {
	switch value := recover().(type) {
	case nil:
	case templateError:
		*err = value.error
	default:
		panic(value)
	}
}
