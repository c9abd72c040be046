package intake

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/jsapi"
)

// Config is what a session needs to know of its queue.
type Config struct {
	JS      jetstream.JetStream
	Stream  string // the name of the task stream
	AckWait time.Duration
	Log     *slog.Logger
	// OnDelivery is called for each delivery before its source sees it. It may set Isolated and
	// Failures, and must not block.
	OnDelivery func(*Delivery)
}

// Session is the side of one call of Consume that faces the server.
type Session struct {
	Config
	Conn    *nats.Conn
	Tracker *Tracker

	permissions jsapi.Permissions
	ctx         context.Context
	cancel      context.CancelCauseFunc
	finished    chan struct{}

	firstDelivery sync.Once
	lastWarned    sync.Map // from a warning's text to the time.Time at which it was last logged
}

// A Source gets deliveries from the server, and adds them to the session's tracker.
type Source interface {
	// Run asks for messages until ctx ends, and returns once the session has finished. Its error
	// says that the server has not confirmed the last acknowledgements.
	Run(ctx context.Context) error
}

// NewSession returns a session that lets the given number of deliveries be taken at once.
func NewSession(ctx context.Context, config Config, slots int) *Session {
	conn := config.JS.Conn()
	s := &Session{
		Config:      config,
		Conn:        conn,
		Tracker:     newTracker(slots),
		permissions: jsapi.Permissions{Conn: conn, Stream: config.Stream, OldError: conn.LastError()},
		finished:    make(chan struct{}),
	}
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	return s
}

// Context returns a context that Stop ends, with its cause.
func (s *Session) Context() context.Context { return s.ctx }

// Stop keeps any more deliveries from being taken. Only the cause of the first call counts.
func (s *Session) Stop(cause error) {
	s.cancel(cause)
	s.Tracker.close()
}

// Finish says that every delivery that was taken has had its outcome. Call it once, after Stop.
func (s *Session) Finish() { close(s.finished) }

// Finished returns a channel that Finish closes.
func (s *Session) Finished() <-chan struct{} { return s.finished }

// StopIfDenied stops the session if the server has denied it a request for tasks or an acknowledgement.
func (s *Session) StopIfDenied() {
	if err := s.permissions.DeniedPullOrAck(); err != nil {
		s.Stop(err)
	}
}

// Accept fills in d from a message that a puller has received. If it returns false, the message is
// malformed and the session has stopped.
//
// The source allocates d, so that it can keep its own state for the message in the same allocation.
func (s *Session) Accept(d *Delivery, msg *nats.Msg, handle Handle) bool {
	*d = Delivery{Header: msg.Header, Data: msg.Data, Handle: handle, conn: s.Conn, reply: msg.Reply}
	if err := d.parseReply(); err != nil {
		s.Stop(err)
		return false
	}
	// No task may run before it is known that the server accepts reports of its outcome.
	s.firstDelivery.Do(func() {
		_ = d.SendProgress()
		_ = s.Conn.FlushTimeout(jsapi.CallTimeout)
		s.StopIfDenied()
	})
	s.OnDelivery(d)
	return true
}

// LogFor returns a logger whose lines name the delivery.
func (s *Session) LogFor(d *Delivery) *slog.Logger {
	return s.Log.With("sequence", d.StreamSeq, "delivery", d.Count)
}

// WarnThrottled logs a problem that may go away, unless it has lately logged the same text.
func (s *Session) WarnThrottled(text string, err error) {
	const interval = 10 * time.Second
	now := time.Now()
	last, hasWarned := s.lastWarned.Load(text)
	if hasWarned && now.Sub(last.(time.Time)) <= interval {
		return
	}
	s.lastWarned.Store(text, now)
	s.Log.Warn(text, "error", err)
}
