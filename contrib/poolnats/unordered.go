package poolnats

import (
	"context"
	"sync"
	"time"
)

// unordered is the lender of a queue without Key. If the server does not hear of an outcome, it
// delivers the message again after the ack wait, so no failure here loses a task.
type unordered struct {
	*puller
	pulled    chan struct{} // closed once no request for messages is open
	succeeded acks
}

func newUnordered(p *puller) *unordered {
	return &unordered{p, make(chan struct{}), make(acks, longestLead)}
}

func (u *unordered) run(ctx context.Context) {
	var services sync.WaitGroup
	services.Go(func() { u.succeeded.send(time.Millisecond, func(d *delivery) { u.report(d, ack) }) })
	services.Go(u.reportProgress)
	u.puller.run(ctx, u)
	close(u.pulled)
	u.ledger.close()
	for _, d := range u.ledger.takeAll() {
		u.giveBack(d)
	}
	<-u.carried
	close(u.succeeded)
	services.Wait()
}

func (u *unordered) demand(context.Context) request {
	n, ahead := u.ledger.awaitRoom()
	if ahead {
		// A lead suits the tasks that have just run, and not those that come after a lull.
		return request{Batch: n, Expires: 2 * paceWindow}
	}
	return request{Batch: n, Expires: pullExpiry}
}

func (u *unordered) receive(d *delivery) {
	d.lender = u
	u.ledger.add(d)
}

func (*unordered) unpinned(string)      {}
func (*unordered) begin(*delivery) bool { return true }

func (u *unordered) acknowledge(d *delivery) {
	u.ledger.release(d)
	u.succeeded <- d
}

func (u *unordered) retry(d *delivery, delay time.Duration) {
	u.ledger.release(d)
	u.report(d, nakAfter(delay))
}

func (u *unordered) giveBack(d *delivery) {
	<-u.pulled // or it could come straight back
	u.ledger.release(d)
	u.report(d, nak)
}

func (u *unordered) report(d *delivery, outcome []byte) {
	if err := d.tell(outcome); err != nil {
		u.logOf(d).Warn("cannot tell the server of a task's outcome, so it will come again", "error", err)
	}
}

// reportProgress keeps the deliveries from timing out. One report in three may be lost or late.
func (u *unordered) reportProgress() {
	ticker := time.NewTicker(u.ackWait / 3)
	defer ticker.Stop()
	for {
		select {
		case <-u.carried:
			return
		case <-ticker.C:
			u.ledger.extend()
		}
	}
}
