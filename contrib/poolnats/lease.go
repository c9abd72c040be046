package poolnats

import (
	"context"
	"errors"
	"time"
)

// leaseTime leaves room for a later worker to halve the ack wait.
func (p *partition) leaseTime() time.Duration { return p.ackWait / 2 }

// keepLease keeps the held messages and the pin from timing out.
func (p *partition) keepLease(ctx context.Context) {
	var reported time.Time
	for interval := min(p.ackWait/6, time.Second); pause(ctx, interval); {
		if !p.conn.IsConnected() {
			continue
		}
		now := time.Now()
		due := now.Sub(reported) >= p.ackWait/8
		if due {
			reported = now
		}
		if pin := p.remind(due); pin != "" && !p.renew(ctx, pin, reported.Add(p.leaseTime())) {
			reported = time.Time{} // the reports may be lost too
		}
	}
}

// remind repeats the acknowledgements that are not confirmed, and perhaps reports progress on the
// other messages. It returns the pin.
func (p *partition) remind(progress bool) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, d := range p.held {
		if d.stage == acking {
			p.sendAck(d)
		} else if progress {
			_ = d.tell(inProgress)
		}
	}
	return p.pin
}

// renew extends the lease, if the server still knows the pin. Only a request for messages keeps a
// pin, so this is one that no message fits.
func (p *partition) renew(ctx context.Context, pin string, lease time.Time) bool {
	ctx, cancel := context.WithTimeout(ctx, min(max(p.ackWait/4, callPause), pullExpiry))
	defer cancel()
	answer, err := p.conn.RequestWithContext(ctx, p.subject, request{1, 1, time.Millisecond, owners, pin}.encode())
	if errors.Is(err, context.DeadlineExceeded) {
		p.complain("a partition starts no task until the server answers within a quarter of AckWait, and at most a second", err)
	}
	if err != nil {
		return false
	}
	if answer.Header.Get(statusHeader) == statusWrongPin {
		p.unpinned(pin)
		return true
	} else if answer.Header.Get(statusHeader) != statusExpired && answer.Header.Get(descriptionHeader) != tooManyBytes {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	// With nothing to deliver and no owner, the server does not refuse a pin that it has forgotten.
	if p.whole && time.Now().After(p.lease) {
		p.doubtLocked()
	} else if p.pin == pin && lease.After(p.lease) {
		p.lease = lease
	}
	return true
}
