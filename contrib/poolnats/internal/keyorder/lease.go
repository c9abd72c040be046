package keyorder

import (
	"context"
	"errors"
	"time"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/intake"
	"github.com/poolgen/poolgen/contrib/poolnats/internal/jsapi"
)

// leaseDuration is half the ack wait, since a worker that starts later may halve that for everyone.
func (p *partition) leaseDuration() time.Duration { return p.session.AckWait / 2 }

// leaseHasLapsedLocked reports whether the partition counts as complete, although its lease is over.
func (p *partition) leaseHasLapsedLocked() bool {
	return p.complete && time.Now().After(p.leaseExpiry)
}

// keepLease keeps the held messages and the pin from timing out, until ctx ends.
func (p *partition) keepLease(ctx context.Context) {
	interval := min(p.session.AckWait/6, time.Second)
	var reportedAt time.Time // when progress was last reported
	for jsapi.Sleep(ctx, interval) {
		if !p.session.Conn.IsConnected() {
			continue
		}
		now := time.Now()
		p.mu.Lock()
		p.repeatAcksLocked()
		if now.Sub(reportedAt) >= p.session.AckWait/8 {
			reportedAt = now
			p.sendProgressLocked()
		}
		pin := p.pin
		p.mu.Unlock()
		if pin == "" {
			continue
		}
		answered := p.renewLease(ctx, pin, reportedAt.Add(p.leaseDuration()))
		if !answered {
			reportedAt = time.Time{} // the reports may be lost too, so the next round repeats them
		}
	}
}

// repeatAcksLocked sends the acknowledgements that the server has not confirmed once more.
func (p *partition) repeatAcksLocked() {
	for _, t := range p.held {
		if t.stage == acking {
			t.requestAck()
		}
	}
}

// sendProgressLocked restarts the ack wait of every unfinished task.
func (p *partition) sendProgressLocked() {
	for _, t := range p.held {
		if t.stage != acking {
			_ = t.SendProgress()
		}
	}
}

// renewLease extends the lease to expiry if the server still knows the pin, and ends the ownership
// if it does not. It reports whether the server has answered either way.
func (p *partition) renewLease(ctx context.Context, pin string, expiry time.Time) (answered bool) {
	timeout := min(max(p.session.AckWait/4, jsapi.RetryPause), intake.RequestExpiry)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := p.puller.RenewPin(ctx, priorityGroup, pin)
	switch {
	case errors.Is(err, intake.ErrWrongPin):
		p.PinLost(pin)
		return true
	case errors.Is(err, context.DeadlineExceeded):
		p.session.WarnThrottled("a partition starts no task until the server answers within a quarter of AckWait, and at most a second", err)
		return false
	case err != nil:
		return false
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	// A renewal after the lease has lapsed proves nothing: with no owner and nothing to deliver, the
	// server does not refuse a pin that it has forgotten.
	if p.leaseHasLapsedLocked() {
		p.markIncompleteLocked()
	} else if p.pin == pin && expiry.After(p.leaseExpiry) {
		p.leaseExpiry = expiry
	}
	return true
}
