package intake

import (
	"context"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// unordered is the source of a queue without keys, whose tasks may start as soon as they arrive. If
// the server does not hear of an outcome, it delivers the message again after the ack wait, so no
// failure here loses a task.
type unordered struct {
	session     *Session
	puller      *Puller
	pullerEnded chan struct{}  // closed once no request for messages is open
	acks        chan *Delivery // those whose acknowledgements are yet to be sent
}

// JoinUnordered returns the source of a queue without keys, all of whose workers share one consumer.
func JoinUnordered(s *Session, consumer string) (Source, error) {
	puller, err := s.Join(consumer, func(*jetstream.ConsumerConfig) {})
	if err != nil {
		return nil, err
	}
	return &unordered{
		session:     s,
		puller:      puller,
		pullerEnded: make(chan struct{}),
		acks:        make(chan *Delivery, MaxPrefetch),
	}, nil
}

func (u *unordered) Run(ctx context.Context) error {
	var background sync.WaitGroup
	background.Go(u.sendAcks)
	background.Go(u.sendProgress)

	u.puller.Run(ctx, u)
	close(u.pullerEnded)
	u.session.Tracker.close()
	for _, d := range u.session.Tracker.takeAll() {
		d.Handle.GiveBack()
	}
	<-u.session.Finished()
	close(u.acks)
	background.Wait()
	return nil
}

func (u *unordered) NextRequest(context.Context) Request {
	n, prefetches := u.session.Tracker.awaitRoom()
	if prefetches {
		// The number suits the tasks that have just run. Those that come after a lull may be slower.
		return Request{Batch: n, Expires: 2 * ThroughputWindow}
	}
	return Request{Batch: n, Expires: RequestExpiry}
}

func (u *unordered) Receive(msg *nats.Msg) {
	task := &unorderedTask{source: u}
	if !u.session.Accept(&task.Delivery, msg, task) {
		return
	}
	u.session.Tracker.Add(&task.Delivery)
}

func (*unordered) PinLost(string) {}

func (u *unordered) sendAcks() {
	SendInBursts(u.acks, time.Millisecond, func(d *Delivery) { u.warnIfUnsent(d, d.SendAck()) })
}

// sendProgress keeps the deliveries from timing out, even if a report is lost or late.
func (u *unordered) sendProgress() {
	ticker := time.NewTicker(u.session.AckWait / 3)
	defer ticker.Stop()
	for {
		select {
		case <-u.session.Finished():
			return
		case <-ticker.C:
			u.session.Tracker.sendProgress()
		}
	}
}

func (u *unordered) warnIfUnsent(d *Delivery, err error) {
	if err != nil {
		u.session.LogFor(d).Warn("cannot tell the server of a task's outcome, so it will come again", "error", err)
	}
}

// unorderedTask is a delivery of a queue without keys, and is its own Handle.
type unorderedTask struct {
	Delivery
	source *unordered
}

func (*unorderedTask) Begin() bool { return true }

func (t *unorderedTask) Ack() {
	t.source.session.Tracker.Release(&t.Delivery)
	t.source.acks <- &t.Delivery
}

func (t *unorderedTask) Retry(delay time.Duration) {
	t.source.session.Tracker.Release(&t.Delivery)
	err := t.sendDelayedNak(delay)
	t.source.warnIfUnsent(&t.Delivery, err)
}

func (t *unorderedTask) GiveBack() {
	<-t.source.pullerEnded // or else the open request could bring it straight back
	t.source.session.Tracker.Release(&t.Delivery)
	err := t.SendNak()
	t.source.warnIfUnsent(&t.Delivery, err)
}
