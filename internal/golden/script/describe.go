package script

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/poolgen/poolgen/runtime/pools"
)

var sentinels = []struct {
	name string
	err  error
}{
	{"ErrRejected", pools.ErrRejected},
	{"ErrShutdown", pools.ErrShutdown},
	{"ErrDiscarded", pools.ErrDiscarded},
	{"ErrGoexit", pools.ErrGoexit},
	{"ErrCoalesced", pools.ErrCoalesced},
	{"ErrTooHeavy", pools.ErrTooHeavy},
	{"Canceled", context.Canceled},
	{"DeadlineExceeded", context.DeadlineExceeded},
}

// Err describes an error by what errors.Is and errors.As find in it, which is what callers rely on.
func Err(err error) string {
	if err == nil {
		return "ok"
	}
	var found []string
	if panicked, ok := errors.AsType[*pools.PanicError](err); ok {
		found = append(found, fmt.Sprintf("PanicError(%v, %s)", panicked.Value, describeStack(string(panicked.Stack))))
	}
	for _, sentinel := range sentinels {
		if errors.Is(err, sentinel.err) {
			found = append(found, sentinel.name)
		}
	}
	if found == nil {
		return fmt.Sprintf("error(%v)", err)
	}
	return strings.Join(found, " and ")
}

// Outcome describes what a call with a result returned.
func Outcome[R comparable](result R, err error) string {
	var zero R
	switch {
	case err == nil:
		return fmt.Sprint(result)
	case result == zero:
		return Err(err)
	default:
		return fmt.Sprintf("%v and %s", result, Err(err))
	}
}

// describeStack drops the addresses and line numbers, and keeps whether the stack is that of the panic.
func describeStack(stack string) string {
	if strings.Contains(stack, "script.Task.Run") {
		return "the task's stack"
	}
	return "NOT the task's stack"
}
