package poolnats

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// settleDoubts asks the server whether the partition is whole, whenever that is not known.
func (p *partition) settleDoubts(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-p.doubt:
		}
		// At first, the messages that seem to be missing may only be on their way.
		for delay := 5 * time.Millisecond; !p.verify(ctx, delay > paceWindow) && pause(ctx, delay); {
			delay = min(2*delay, 250*time.Millisecond)
		}
	}
}

// verify reports whether the doubt is over.
func (p *partition) verify(ctx context.Context, overdue bool) bool {
	p.mu.Lock()
	pin, lease, settled := p.pin, p.lease, p.whole || p.pin == ""
	p.mu.Unlock()
	if settled {
		return true
	} else if !p.conn.IsConnected() {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, pullExpiry)
	defer cancel()
	// Asking restarts none of the server's timers, so the lease must date from before the answer.
	if now := time.Now(); lease.Sub(now) < p.leaseTime()/2 {
		lease = now.Add(p.leaseTime())
		if p.remind(true); !p.renew(ctx, pin, lease) {
			return false
		}
	}
	info, err := p.info(ctx)
	if err != nil {
		return false
	}

	if pinOf(info) != pin {
		p.unpinned(pin)
		return false
	}
	redelivered, complete := p.count(info, overdue)
	if !complete || p.dropAcknowledged(ctx, redelivered) {
		return false
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	if p.pin != pin || p.gap > info.Delivered.Consumer {
		return false
	}
	p.whole, p.lacking, p.lease = true, false, lease
	p.advanceAllLocked()
	return true
}

// count reports whether as many messages are here as were pending. It returns those of them that
// an earlier owner may have had.
func (p *partition) count(info *jetstream.ConsumerInfo, overdue bool) (redelivered []*delivery, complete bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	// These were pending when the server counted, since they had come and were not yet acknowledged.
	here := 0
	for _, d := range p.held {
		if d.since <= info.Delivered.Consumer && d.stage != acking {
			if here++; d.count > 1 {
				redelivered = append(redelivered, d)
			}
		}
	}
	p.lacking = overdue && p.pin != "" && info.NumAckPending > len(p.held)
	signal(p.changed)
	return redelivered, info.NumAckPending <= here
}

// dropAcknowledged reports whether the stream has lost any of these to the late acknowledgement of
// an owner that was cut off. Such a one would pass for a missing message in the count, which has to
// do if the stream does not answer.
func (p *partition) dropAcknowledged(ctx context.Context, redelivered []*delivery) (dropped bool) {
	if len(redelivered) == 0 {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, p.leaseTime()/2)
	defer cancel()
	tasks, err := p.js.Stream(ctx, p.taskStream())
	for i := 0; err == nil && i < len(redelivered); i++ {
		if _, err = tasks.GetMsg(ctx, redelivered[i].seq); errors.Is(err, jetstream.ErrMsgNotFound) {
			p.discount(redelivered[i])
			dropped, err = true, nil
		}
	}
	return dropped
}

// discount keeps d out of later counts, and forgets it unless its task has started.
func (p *partition) discount(d *delivery) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.held[d.seq] != d {
		return
	}
	// Neither would run while the partition lacks a message, and held, they would hide that it does.
	if d.stage == offered || d.stage == resting {
		if d.rest != nil {
			d.rest.Stop()
		}
		p.parkLocked(d)
	}
	if d.since = disowned; d.stage == parked {
		p.dropLocked(d)
		l := p.lanes[d.key]
		if l.parked = slices.DeleteFunc(l.parked, func(other *delivery) bool { return other == d }); len(l.parked) == 0 && l.current == nil {
			delete(p.lanes, d.key)
		}
	}
}
