package flowqueue

import "time"

// modelPer is the Per of every rate, so that a modelBucket can count in parts of that.
const modelPer = 60 * time.Millisecond

// modelBucket is a token bucket. After a late timer its level is only known to lie between two bounds.
type modelBucket struct {
	least, most, surplus int64
	surplusUntil         time.Duration

	// These settle a question where the bounds do not.
	holdsToken, isFull func() bool
}

const token = int64(modelPer)

func limited(r Rate) bool    { return r.Per > 0 && r.N < 1000 }
func fullLevel(r Rate) int64 { return r.Burst * token }

func (a *modelBucket) add(r Rate, amount int64) {
	a.least, a.most = min(a.least+amount, fullLevel(r)), min(a.most+amount, fullLevel(r)+a.surplus)
}

func (a *modelBucket) pass(r Rate, elapsed, late, now time.Duration) {
	if !limited(r) {
		return
	}
	if now >= a.surplusUntil {
		a.surplus = 0
	}
	if late > 0 {
		a.surplus = max(a.surplus, r.N*int64(min(late, 10*time.Millisecond)))
		a.surplusUntil = now + 10*time.Millisecond
	}
	a.add(r, r.N*int64(elapsed))
}

func (a *modelBucket) has(r Rate) bool {
	return !limited(r) || a.least >= token || a.most >= token && a.holdsToken()
}

func (a *modelBucket) take() { a.least, a.most = max(a.least-token, 0), a.most-token }

func (a *modelBucket) change(from, to Rate) {
	if from != to {
		a.surplus = 0
		if !limited(from) {
			a.least, a.most = fullLevel(to), fullLevel(to)
		}
		a.add(to, 0)
	}
}

// modelBudget is the bucket of weight. A late timer gives it nothing, so its level is exact.
type modelBudget struct{ level int64 }

func (b *modelBudget) add(r Rate, amount int64) {
	if limited(r) {
		b.level = min(b.level+amount, fullLevel(r))
	}
}

func (b *modelBudget) change(from, to Rate) {
	if !limited(from) {
		b.level = fullLevel(to)
	}
	b.add(to, 0)
}

// timeInDebt returns how long it takes to pay the debt, or 0 if there is none.
func (b *modelBudget) timeInDebt(r Rate) time.Duration {
	if !limited(r) || b.level >= 0 {
		return 0
	}
	return time.Duration((-b.level + r.N - 1) / r.N)
}
