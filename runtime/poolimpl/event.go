package poolimpl

import "context"

// Event wakes all who wait for something to happen in a pool. The pool's lock
// guards it.
type Event struct {
	fired chan struct{} // nil while nobody waits
}

// WaitAndUnlock releases mu and, unless the event has happened, waits for Fire or
// the end of ctx.
func (e *Event) WaitAndUnlock(ctx context.Context, mu *Mutex, happened bool) error {
	if happened {
		mu.Unlock()
		return nil
	}
	fired := e.channel()
	mu.Unlock()
	return Await(ctx, fired)
}

// channel returns a channel that the next Fire closes.
func (e *Event) channel() <-chan struct{} {
	if e.fired == nil {
		e.fired = make(chan struct{})
	}
	return e.fired
}

func (e *Event) hasWaiters() bool { return e.fired != nil }

// Fire wakes those who are waiting now.
func (e *Event) Fire() {
	if e.fired != nil {
		close(e.fired)
		e.fired = nil
	}
}

// Await waits until done is closed or ctx ends. If both hold, done wins.
func Await(ctx context.Context, done <-chan struct{}) error {
	ended := ctx.Done()
	if ended == nil {
		<-done
		return nil
	}
	select {
	case <-done:
		return nil
	case <-ended:
	}
	select {
	case <-done:
		return nil
	default:
		return ctx.Err()
	}
}
