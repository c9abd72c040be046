package poolnats

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// The server's codes that the client has no name for.
const (
	noSuitablePeers      jetstream.ErrorCode = 10005
	exceedsConsumerCount jetstream.ErrorCode = 10026
	exceedsStreamCount   jetstream.ErrorCode = 10027
	exceedsStorage       jetstream.ErrorCode = 10047
	exceedsStreamSize    jetstream.ErrorCode = 10054
	wrongStream          jetstream.ErrorCode = 10060
	notClustered         jetstream.ErrorCode = 10074
	maxBytesRequired     jetstream.ErrorCode = 10113
	noLimitsForTier      jetstream.ErrorCode = 10120
	exceedsAckPending    jetstream.ErrorCode = 10121
)

const (
	// callTimeout is for a call that is repeated. During an election the servers drop requests.
	callTimeout = 2 * time.Second
	// callPause comes before it is repeated.
	callPause = 100 * time.Millisecond
)

func hasCode(err error, code jetstream.ErrorCode) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && refusal.ErrorCode == code
}

// isPassing reports whether err is what an election or a restart gives.
func isPassing(err error) bool {
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok {
		return refusal.Code == http.StatusServiceUnavailable || strings.Contains(refusal.Description, "is offline")
	}
	for _, passing := range []error{context.DeadlineExceeded, nats.ErrTimeout, nats.ErrNoResponders, nats.ErrReconnectBufExceeded} {
		if errors.Is(err, passing) {
			return true
		}
	}
	return false
}

func isGone(err error) bool {
	return errors.Is(err, jetstream.ErrConsumerNotFound) || errors.Is(err, jetstream.ErrStreamNotFound)
}

// pause waits for d, and reports whether ctx has lasted.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}

// pullSubject returns where a consumer takes requests for messages.
func pullSubject(options jetstream.JetStreamOptions, stream, consumer string) string {
	prefix := "$JS.API"
	if options.APIPrefix != "" {
		prefix = strings.TrimSuffix(options.APIPrefix, ".")
	} else if options.Domain != "" {
		prefix = "$JS." + options.Domain + ".API"
	}
	return prefix + ".CONSUMER.MSG.NEXT." + stream + "." + consumer
}

// denialOf returns the connection's last error, if that is later than oldError and denies a subject
// with one of the parts.
func denialOf(conn *nats.Conn, oldError error, parts ...string) error {
	err := conn.LastError()
	if err == oldError || !errors.Is(err, nats.ErrPermissionViolation) { //nolint:errorlint // It is the very value.
		return nil
	}
	for _, part := range parts {
		if strings.Contains(err.Error(), part) {
			return err
		}
	}
	return nil
}

// permissions notices that the server drops what a worker sends, which fails no call.
type permissions struct {
	conn   *nats.Conn
	stream string
	old    error // the connection keeps its last error, even if the cause is gone
}

// denied returns the server's refusal of a subject that has the stream's name and one of the parts.
func (p permissions) denied(parts ...string) error {
	err := denialOf(p.conn, p.old, p.stream)
	if err == nil {
		return nil
	}
	text := strings.ReplaceAll(err.Error(), `"`, ".")
	for _, part := range parts {
		if strings.Contains(text, part) && strings.Contains(text, "."+p.stream+".") {
			return fmt.Errorf("a worker needs permission to manage its consumer, ask for tasks and acknowledge them: %w", err)
		}
	}
	return nil
}

// deniedWork returns a refusal to let the worker get or acknowledge tasks.
func (p permissions) deniedWork() error { return p.denied("$JS.ACK.", ".CONSUMER.MSG.NEXT.") }
