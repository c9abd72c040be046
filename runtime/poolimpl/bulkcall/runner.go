package bulkcall

import (
	"context"

	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// Runner runs the bulk calls on a pool.
type Runner[T, R any] struct {
	base  *poolimpl.Base[T]
	admit Admit[T, R]
}

// Admit submits a task that ctx governs. After an error the future is of no use: it never settles.
type Admit[T, R any] func(ctx context.Context, task T, origin poolimpl.Origin, policy poolimpl.Policy) (*poolimpl.Future[R], poolimpl.Canceler, error)

// NewRunner returns the Runner of a pool.
func NewRunner[T, R any](base *poolimpl.Base[T], admit Admit[T, R]) Runner[T, R] {
	return Runner[T, R]{base: base, admit: admit}
}

// flush keeps the call's tasks from waiting for their batches to fill, until stop is called. A call
// that is about to wait needs this, since it submits nothing that could fill them meanwhile.
func (r Runner[T, R]) flush(call *bulkCall) (stop func()) {
	if r.base.Batcher() == nil {
		return func() {}
	}
	return call.Flusher.Flush()
}
