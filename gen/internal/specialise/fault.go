package specialise

import (
	"fmt"
	"go/token"
)

// fault is a template's breach of the rules. It travels as a panic, as far as catch.
type fault struct{ error }

func (p *program) failf(at token.Pos, format string, args ...any) {
	panic(fault{fmt.Errorf("templates/%s: %s", p.fset.Position(at), fmt.Sprintf(format, args...))})
}

func catch(err *error) {
	switch value := recover().(type) {
	case nil:
	case fault:
		*err = value.error
	default:
		panic(value)
	}
}
