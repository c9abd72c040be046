package poolnats

import (
	"context"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// handoverTime is how long an owner that hands a partition over goes on with the tasks it holds.
	handoverTime = time.Second
	// standAside is how long it then leaves the partition to the others.
	standAside = 500 * time.Millisecond
)

// run asks for the partition's messages until ctx ends. A term lasts until the partition is handed over.
func (p *partition) run(ctx context.Context) {
	confirmations, err := p.conn.Subscribe(p.ackedTo+"*", p.confirm)
	if err != nil {
		p.stop(err)
		return
	}
	defer func() { _ = confirmations.Unsubscribe() }()

	lasting, end := context.WithCancel(context.WithoutCancel(ctx))
	var services sync.WaitGroup
	defer services.Wait()
	defer end()
	services.Go(func() { p.keepLease(lasting) })
	services.Go(func() { p.settleDoubts(ctx) })

	for again := true; again; again = pause(ctx, standAside) {
		term, endTerm := context.WithCancel(ctx)
		p.mu.Lock()
		p.closing, p.term, p.endTerm = false, term, endTerm
		p.mu.Unlock()
		p.puller.run(term, p)
		endTerm()
		p.leave(ctx)
	}
}

// leave ends a term, once no request is open.
func (p *partition) leave(ctx context.Context) {
	brief, cancel := context.WithTimeout(ctx, handoverTime)
	defer cancel()
	p.await(brief, func() bool { return len(p.held) == 0 || !p.whole })

	patient := context.WithoutCancel(ctx)
	p.await(patient, func() bool { p.closing = true; return p.stage[running] == 0 })
	brief, cancel = context.WithTimeout(patient, flushTimeout)
	defer cancel()
	p.await(brief, func() bool { return p.stage[acking] == 0 || p.conn.IsClosed() })

	p.mu.Lock()
	pin := p.pin
	if p.stage[acking] > 0 && ctx.Err() != nil {
		p.unconfirmed.Store(true)
	}
	p.disownLocked()
	p.mu.Unlock()
	if pin != "" && p.conn.IsConnected() {
		p.unpin(patient, pin)
	}
}

// await waits until done, which runs under the lock, or the end of ctx.
func (p *partition) await(ctx context.Context, done func() bool) {
	for {
		p.mu.Lock()
		over := done()
		p.mu.Unlock()
		if over {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-p.changed:
		case <-time.After(paceWindow):
		}
	}
}

// unpin spares the next owner the wait for the pin to expire.
func (p *partition) unpin(ctx context.Context, pin string) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	info, err := p.info(ctx)
	if err == nil && pinOf(info) == pin {
		var tasks jetstream.Stream
		if tasks, err = p.js.Stream(ctx, p.taskStream()); err == nil {
			err = tasks.UnpinConsumer(ctx, info.Name, owners)
		}
	}
	if err != nil {
		p.complain("cannot hand a partition over, so it rests for the ack wait", err)
	}
}

func pinOf(info *jetstream.ConsumerInfo) string {
	if len(info.PriorityGroups) == 0 {
		return ""
	}
	return info.PriorityGroups[0].PinnedClientID
}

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
	pin, settled := p.pin, p.whole || p.pin == ""
	p.mu.Unlock()
	if settled {
		return true
	} else if !p.conn.IsConnected() {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, pullExpiry)
	defer cancel()
	asked := time.Now()
	info, err := p.info(ctx)
	if err != nil {
		return false
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	if p.pin != pin {
		return false
	} else if pinOf(info) != pin {
		p.disownLocked()
		return true
	}
	// These were pending when the server counted, since they had come and were not yet acknowledged.
	here := 0
	for _, d := range p.held {
		if d.since <= info.Delivered.Consumer && d.stage != acking {
			here++
		}
	}
	if info.NumAckPending > here || p.gap > info.Delivered.Consumer {
		p.lacking = overdue
		signal(p.changed)
		return false
	}
	p.whole, p.lacking, p.lease = true, false, asked.Add(p.leaseTime())
	for _, l := range p.lanes {
		p.advanceLocked(l)
	}
	return true
}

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
	if p.pin == pin && lease.After(p.lease) {
		p.lease = lease
	}
	return true
}
