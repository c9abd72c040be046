package variant

import "context"

// Scope is the scope of any fork/join pool.
type Scope struct {
	Fork    func(Task) Join
	Context func() context.Context
	Block   func(func())
	Both    func(a, b Task) (int, int, error)
	Worker  Worker
}

// Worker is the generated scope, which is equal for the tasks of one worker.
type Worker interface{ Block(func()) }

// Join is the Join method of a fork.
type Join func() (int, error)

type scope[F any] interface {
	Fork(Task) F
	Context() context.Context
	Block(func())
}

// fallibleScope is the scope of a pool whose handler returns an error.
type fallibleScope[F any] interface {
	scope[F]
	Both(a, b Task) (int, int, error)
}

// infallibleScope is the scope of a pool whose handler returns none.
type infallibleScope[F any] interface {
	scope[F]
	Both(a, b Task) (int, int)
}

// Compute is the handler of a fork/join pool.
func Compute[F interface{ Join() (int, error) }](s fallibleScope[F], task Task) (int, error) {
	return task.runIn(Scope{func(t Task) Join { return s.Fork(t).Join }, s.Context, s.Block, s.Both, s})
}

// ComputeSurely is a handler that has no error result, and ignores that of its task.
func ComputeSurely[F interface{ Join() int }](s infallibleScope[F], task Task) int {
	result, _ := task.runIn(Scope{func(t Task) Join {
		fork := s.Fork(t)
		return func() (int, error) { return fork.Join(), nil }
	}, s.Context, s.Block, func(a, b Task) (int, int, error) {
		first, second := s.Both(a, b)
		return first, second, nil
	}, s})
	return result
}

func (t Task) runIn(s Scope) (int, error) {
	if t.Split != nil {
		return t.Split(s)
	}
	return t.Body(s.Context())
}
