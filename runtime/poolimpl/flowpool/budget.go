package flowpool

// spender is a run as pools.Spend sees it. Each run has its own, since the handler may keep its context.
type spender[T, K, R any] struct {
	flow  *Dispatcher[T, K, R]
	ended bool // the pool's lock guards it
}

// Spend implements hidden.Spender.
func (s *spender[T, K, R]) Spend(weight int64) {
	s.flow.change(func() {
		if !s.ended {
			s.flow.queue.Spend(weight)
		}
	})
}
