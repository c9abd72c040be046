package poolnats

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// pullExpiry is short, since nothing else reveals a request that an election has lost.
	pullExpiry = time.Second
	// pullGrace is how long after its expiry a request counts as lost.
	pullGrace = 500 * time.Millisecond
	// pullBytes limits a request. The server cuts off a client for which it has buffered 64 MiB.
	pullBytes = 8 << 20
	// goneAfter is how long a consumer must be missing. A server that catches up knows of none.
	goneAfter = 2 * time.Second
	// inspectEvery is how often an idle puller looks for a reason.
	inspectEvery = 30 * time.Second

	statusHeader, descriptionHeader, pinHeader = "Status", "Description", "Nats-Pin-Id"
	statusExpired, statusWrongPin              = "408", "423"
	tooManyBytes                               = "Message Size Exceeds MaxBytes"
)

// request asks a consumer for messages.
type request struct {
	Batch    int           `json:"batch"`
	MaxBytes int           `json:"max_bytes,omitempty"`
	Expires  time.Duration `json:"expires"`
	Group    string        `json:"group,omitempty"`
	Pin      string        `json:"id,omitempty"`
}

func (r request) encode() []byte {
	data, _ := json.Marshal(r) // it has nothing that could fail
	return data
}

// A receiver says what a puller asks for, and gets what comes.
type receiver interface {
	// demand waits until messages are wanted. Its batch is 0 if ctx has ended.
	demand(ctx context.Context) request
	receive(*delivery)
	unpinned(pin string)
}

// puller has one request at a time open with a consumer. The client's own iterators hide why the
// server refuses a request, and drop the messages that are on their way when they stop.
type puller struct {
	*worker
	name    string // of the consumer
	subject string

	limits       jetstream.ConsumerConfig
	oversized    bool // the next message is larger than a request may ask for
	inspected    time.Time
	missingSince time.Time

	mu      sync.Mutex
	reply   string         // of the open request
	awaited int            // how many more messages it may bring
	ended   chan *nats.Msg // gets its status, or nil once it is filled
}

func (w *worker) newPuller(source jetstream.Consumer) *puller {
	info := source.CachedInfo()
	return &puller{worker: w, name: info.Name, subject: pullSubject(w.js.Options(), info.Stream, info.Name), limits: info.Config}
}

// run feeds to until ctx ends. An error that cannot mend stops the worker.
func (p *puller) run(ctx context.Context, to receiver) {
	inbox := p.conn.NewInbox() + "."
	sub, err := p.conn.Subscribe(inbox+"*", func(msg *nats.Msg) { p.hear(msg, to) })
	if err == nil {
		defer drain(sub)
		err = sub.SetPendingLimits(-1, -1) // the requests are the limit
	}
	for n := 0; err == nil && ctx.Err() == nil; n++ {
		if r := to.demand(ctx); r.Batch > 0 {
			err = p.pull(ctx, r, inbox+strconv.Itoa(n), to)
		}
	}
	if errors.Is(err, nats.ErrConnectionClosed) {
		err = jetstream.ErrConnectionClosed
	}
	if err != nil {
		p.stop(err)
	}
}

// drain ends sub once it has handled the messages that are on their way. If the server does not
// answer, they come again after the ack wait.
func drain(sub *nats.Subscription) {
	closed := make(chan struct{})
	sub.SetClosedHandler(func(string) { close(closed) })
	if sub.Drain() == nil {
		select {
		case <-closed:
		case <-time.After(callTimeout):
			_ = sub.Unsubscribe()
		}
	}
}

func (p *puller) hear(msg *nats.Msg, to receiver) {
	isStatus := msg.Reply == ""
	if !isStatus {
		p.accept(msg, to)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if !isStatus {
		if p.awaited--; p.awaited == 0 && p.reply != "" {
			p.reply = ""
			p.ended <- nil
		}
	} else if msg.Subject == p.reply {
		p.reply = ""
		p.ended <- msg
	}
}

func (p *puller) accept(msg *nats.Msg, to receiver) {
	d := &delivery{Msg: msg, conn: p.conn}
	if err := d.readReply(); err != nil {
		p.stop(err)
		return
	}
	d.suspect = d.count > p.trustedDeliveries && checkFormat(d.Header) == nil
	// No task runs before it is known that its outcome can be told.
	p.firstDelivery.Do(func() {
		_, _ = d.tell(inProgress), p.conn.FlushTimeout(callTimeout)
		if err := p.permissions.deniedWork(); err != nil {
			p.stop(err)
		}
	})
	p.attempts.startReading(p.intake, d)
	to.receive(d)
}

// pull sends a request, and waits until it is over.
func (p *puller) pull(ctx context.Context, r request, reply string, to receiver) error {
	if p.conn.IsReconnecting() { // the client would save the requests up, and send them all at once
		pause(ctx, callPause)
		return nil
	}
	r = p.withinLimits(r)
	ended := make(chan *nats.Msg, 1)
	p.mu.Lock()
	p.reply, p.awaited, p.ended = reply, r.Batch, ended
	p.mu.Unlock()
	if err := p.conn.PublishRequest(p.subject, reply, r.encode()); err != nil && !isPassing(err) {
		return err
	}
	abandon := ctx.Done()
	if r.Group != "" && r.Pin == "" {
		abandon = nil // the server would pin the partition to this request even with nobody listening
	}
	select {
	case <-abandon:
		return nil
	case <-time.After(r.Expires + pullGrace):
		return p.inspect(ctx)
	case status := <-ended:
		if status == nil {
			return nil
		}
		return p.heed(ctx, r, status.Header, to)
	}
}

func (p *puller) withinLimits(r request) request {
	r.Batch, r.Expires = capped(r.Batch, p.limits.MaxRequestBatch), capped(r.Expires, p.limits.MaxRequestExpires)
	r.MaxBytes = capped(max(pullBytes, 2*int(p.conn.MaxPayload())), p.limits.MaxRequestMaxBytes)
	if p.oversized { // the server's limit applies only to a request that names a size
		r.Batch, r.MaxBytes, p.oversized = 1, 0, false
	}
	return r
}

func capped[N int | time.Duration](n, limit N) N {
	if limit > 0 {
		return min(n, limit)
	}
	return n
}

// heed acts on the status that has ended r.
func (p *puller) heed(ctx context.Context, r request, status nats.Header, to receiver) error {
	code, text := status.Get(statusHeader), status.Get(descriptionHeader)
	switch {
	case code == statusWrongPin:
		to.unpinned(r.Pin)
		return nil
	case code == statusExpired && time.Since(p.inspected) > inspectEvery:
		return p.inspect(ctx)
	case code == statusExpired, text == "Batch Completed":
		p.missingSince = time.Time{}
		return nil
	case text == tooManyBytes:
		p.oversized = status.Get("Nats-Pending-Messages") == strconv.Itoa(r.Batch)
		return nil
	case strings.HasPrefix(text, "Exceeded"), strings.HasPrefix(text, "Bad Request"):
		p.complain("the server refuses a request for tasks", errors.New(text))
	}
	// Anything else is an election, a restart or a deletion.
	pause(ctx, callPause)
	return p.inspect(ctx)
}

// inspect looks into a silence or a refusal, and learns the consumer's limits anew.
func (p *puller) inspect(ctx context.Context) error {
	call, cancel := context.WithTimeout(ctx, pullExpiry)
	defer cancel()
	p.inspected = time.Now()
	info, err := p.info(call)
	if isGone(err) {
		if p.missingSince.IsZero() {
			p.missingSince = time.Now()
		} else if time.Since(p.missingSince) > goneAfter {
			return err
		}
		return nil
	}
	p.missingSince = time.Time{}
	if err == nil {
		if p.limits = info.Config; info.Paused {
			p.complain("the consumer is paused", fmt.Errorf("for another %v", info.PauseRemaining))
		}
	} else if ctx.Err() == nil {
		p.complain("the server does not answer", err)
	}
	return nil
}

func (p *puller) info(ctx context.Context) (*jetstream.ConsumerInfo, error) {
	source, err := p.js.Consumer(ctx, p.taskStream(), p.name)
	if err != nil {
		return nil, err
	}
	return source.CachedInfo(), nil
}
