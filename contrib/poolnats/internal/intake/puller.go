package intake

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/jsapi"
)

const (
	// lostAfter is how long after its expiry a request without an answer counts as lost.
	lostAfter = 500 * time.Millisecond
	// maxRequestBytes limits a request, since the server cuts off a client for which it has buffered 64 MiB.
	maxRequestBytes = 8 << 20
	// deletedAfter is how long a consumer must be missing to count as deleted. A server that is still
	// catching up knows of no consumers.
	deletedAfter = 2 * time.Second
	// idleCheckInterval is how often a puller that gets no messages checks its consumer.
	idleCheckInterval = 30 * time.Second
)

// A Receiver says what a puller asks for, and gets the messages.
type Receiver interface {
	// NextRequest waits until messages are wanted. The batch is 0 if ctx has ended first.
	NextRequest(ctx context.Context) Request
	// Receive gets one message at a time, in the order of their arrival.
	Receive(*nats.Msg)
	// PinLost says that the server has refused a request because it no longer knows the pin.
	PinLost(pin string)
}

// Puller keeps one request at a time open with a consumer. The client's own iterators will not do:
// they hide why the server refuses a request, and drop the messages that are in transit when they stop.
type Puller struct {
	session  *Session
	consumer string
	subject  string // for requests

	// Only the goroutine that calls Run uses these.
	config       jetstream.ConsumerConfig // as last seen, for its limits on requests
	oversized    bool                     // the next message is larger than a request may ask for
	lastChecked  time.Time
	missingSince time.Time // zero unless the last check did not find the consumer

	mu        sync.Mutex
	reply     string         // the reply subject of the open request, or empty if none is open
	remaining int            // how many more messages that request may bring
	ended     chan *nats.Msg // gets the status that ends it, or nil once it is filled
}

func newPuller(s *Session, info *jetstream.ConsumerInfo) *Puller {
	return &Puller{
		session:  s,
		consumer: info.Name,
		subject:  requestSubject(s.JS.Options(), info.Stream, info.Name),
		config:   info.Config,
	}
}

// Run passes messages to the receiver until ctx ends. A permanent error stops the session.
func (p *Puller) Run(ctx context.Context, to Receiver) {
	conn := p.session.Conn
	inbox := conn.NewInbox() + "."
	sub, err := conn.Subscribe(inbox+"*", func(msg *nats.Msg) { p.dispatch(msg, to) })
	if err == nil {
		defer drain(sub)
		err = sub.SetPendingLimits(-1, -1) // the requests already limit what arrives
	}
	for n := 0; err == nil && ctx.Err() == nil; n++ {
		request := to.NextRequest(ctx)
		if request.Batch > 0 {
			err = p.pull(ctx, request, inbox+strconv.Itoa(n), to)
		}
	}
	if errors.Is(err, nats.ErrConnectionClosed) {
		err = jetstream.ErrConnectionClosed
	}
	if err != nil {
		p.session.Stop(err)
	}
}

// drain ends sub once it has handled the messages that are in transit. If the server does not
// answer, it delivers them again after the ack wait.
func drain(sub *nats.Subscription) {
	closed := make(chan struct{})
	sub.SetClosedHandler(func(string) { close(closed) })
	if err := sub.Drain(); err != nil {
		return
	}
	select {
	case <-closed:
	case <-time.After(jsapi.CallTimeout):
		_ = sub.Unsubscribe()
	}
}

// dispatch handles a message on the puller's inbox, which is either a task or the status of a request.
func (p *Puller) dispatch(msg *nats.Msg, to Receiver) {
	isStatus := msg.Reply == ""
	if isStatus {
		p.endRequest(msg)
		return
	}
	to.Receive(msg)
	p.countMessage()
}

// endRequest ignores the late status of an earlier request.
func (p *Puller) endRequest(status *nats.Msg) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if status.Subject == p.reply {
		p.reply = ""
		p.ended <- status
	}
}

// countMessage ends the open request once it is filled.
func (p *Puller) countMessage() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.remaining--
	if p.remaining == 0 && p.reply != "" {
		p.reply = ""
		p.ended <- nil
	}
}

// pull sends a request, and waits until it has ended.
func (p *Puller) pull(ctx context.Context, request Request, reply string, to Receiver) error {
	conn := p.session.Conn
	// While it reconnects, the client would buffer the requests, and later send them all at once.
	if conn.IsReconnecting() {
		jsapi.Sleep(ctx, jsapi.RetryPause)
		return nil
	}
	request = p.withinLimits(request)
	ended := make(chan *nats.Msg, 1)
	p.mu.Lock()
	p.reply = reply
	p.remaining = request.Batch
	p.ended = ended
	p.mu.Unlock()
	err := conn.PublishRequest(p.subject, reply, request.encode())
	if err != nil && !jsapi.IsTransient(err) {
		return err
	}

	abandon := ctx.Done()
	asksForPin := request.Group != "" && request.Pin == ""
	if asksForPin {
		abandon = nil // the server would pin the consumer to this request even with nobody listening
	}
	select {
	case <-abandon:
		return nil
	case <-time.After(request.Expires + lostAfter):
		return p.checkConsumer(ctx)
	case status := <-ended:
		if status == nil {
			return nil
		}
		return p.handleStatus(ctx, request, status.Header, to)
	}
}

func (p *Puller) withinLimits(request Request) Request {
	request.Batch = capped(request.Batch, p.config.MaxRequestBatch)
	request.Expires = capped(request.Expires, p.config.MaxRequestExpires)
	wantedBytes := max(maxRequestBytes, 2*int(p.session.Conn.MaxPayload()))
	request.MaxBytes = capped(wantedBytes, p.config.MaxRequestMaxBytes)
	if p.oversized {
		// The consumer's limit on bytes applies only to a request that names a size.
		request.Batch = 1
		request.MaxBytes = 0
		p.oversized = false
	}
	return request
}

// capped returns at most limit, unless that is 0, which stands for no limit.
func capped[N int | time.Duration](n, limit N) N {
	if limit > 0 {
		return min(n, limit)
	}
	return n
}

// handleStatus acts on the status that has ended a request.
func (p *Puller) handleStatus(ctx context.Context, request Request, status nats.Header, to Receiver) error {
	code := status.Get(statusHeader)
	description := status.Get(descriptionHeader)
	switch {
	case code == statusWrongPin:
		to.PinLost(request.Pin)
		return nil
	case code == statusExpired && time.Since(p.lastChecked) > idleCheckInterval:
		return p.checkConsumer(ctx)
	case code == statusExpired, description == "Batch Completed":
		p.missingSince = time.Time{}
		return nil
	case description == descriptionTooManyBytes:
		// If the whole batch is still pending, even the first message did not fit.
		p.oversized = status.Get("Nats-Pending-Messages") == strconv.Itoa(request.Batch)
		return nil
	case strings.HasPrefix(description, "Exceeded"), strings.HasPrefix(description, "Bad Request"):
		p.session.WarnThrottled("the server refuses a request for tasks", errors.New(description))
	}
	// What is left is changed limits, an election, a restart or a deletion.
	jsapi.Sleep(ctx, jsapi.RetryPause)
	return p.checkConsumer(ctx)
}

// checkConsumer looks for the reason why no messages come, and reads the consumer's limits again.
// It returns an error only if the consumer has been deleted.
func (p *Puller) checkConsumer(ctx context.Context) error {
	callCtx, cancel := context.WithTimeout(ctx, RequestExpiry)
	defer cancel()
	p.lastChecked = time.Now()
	info, err := p.Info(callCtx)
	if jsapi.IsNotFound(err) {
		if p.missingSince.IsZero() {
			p.missingSince = time.Now()
		}
		if time.Since(p.missingSince) > deletedAfter {
			return err
		}
		return nil
	}
	p.missingSince = time.Time{}
	if err != nil {
		if ctx.Err() == nil {
			p.session.WarnThrottled("the server does not answer", err)
		}
		return nil
	}
	p.config = info.Config
	if info.Paused {
		p.session.WarnThrottled("the consumer is paused", fmt.Errorf("for another %v", info.PauseRemaining))
	}
	return nil
}

// Info asks the server for the state of the consumer. It may be called while Run runs.
func (p *Puller) Info(ctx context.Context) (*jetstream.ConsumerInfo, error) {
	consumer, err := p.session.JS.Consumer(ctx, p.session.Stream, p.consumer)
	if err != nil {
		return nil, err
	}
	return consumer.CachedInfo(), nil
}
