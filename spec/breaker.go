package spec

import "time"

const (
	defaultFailures Size = 10
	defaultCooldown      = 10 * time.Second
)

// breaker reads the key breaker, of a pool or under per_key.
func (r *reader) breaker(f field) Breaker {
	s, on := r.toggle(f)
	if !on {
		return Breaker{}
	}
	breaker := Breaker{Failures: int(r.sizeOr(s.get("failures"), sizeRange{}, defaultFailures)), Cooldown: defaultCooldown}
	if cooldown := s.get("cooldown"); cooldown.written() {
		breaker.Cooldown = r.positiveDuration(cooldown, "or an open breaker would hold nothing back; write a duration such as 10s")
	}
	return breaker
}
