package poolnats

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// A request that the server has lost is noticed after this long, by its missing heartbeats.
	pullExpiry = 4 * time.Second
	// pullBytes limits a request. The server cuts off a client for which it has buffered 64 MiB.
	pullBytes = 8 << 20
)

// puller gets messages from the server, as many as the ledger wants.
type puller struct {
	conn   *nats.Conn
	source jetstream.Consumer
	ledger *ledger
	log    *slog.Logger
}

// run returns once the ledger is closed, or with an error that cannot mend.
func (p puller) run(ctx context.Context) error {
	for ctx.Err() == nil {
		if n, ahead := p.ledger.awaitRoom(); n > 0 {
			if err := p.pull(ctx, n, ahead); err != nil {
				return err
			}
		}
	}
	return nil
}

// pull waits for n messages. It stops short at the end of ctx, and wherever the client would repeat
// a request that may still be open: it would drop the surplus, to come again only after the ack wait.
func (p puller) pull(ctx context.Context, n int, ahead bool) error {
	pulling, stop := context.WithCancel(ctx)
	defer stop()
	if ahead {
		// A lead suits the tasks that have just run, and not those that come after a lull.
		defer time.AfterFunc(2*paceWindow, stop).Stop()
	}
	lost := p.conn.StatusChanged(nats.RECONNECTING)
	defer p.conn.RemoveStatusListener(lost)

	// Fetch is simpler, but ending it drops the messages on their way for a whole ack wait.
	// The buffer has room for a heartbeat and a status beside the messages.
	limits := jetstream.PullMaxMessagesWithBytesLimit(n+2, max(pullBytes, 2*int(p.conn.MaxPayload())))
	messages, err := p.source.Messages(jetstream.StopAfter(n), limits, jetstream.PullExpiry(pullExpiry))
	if err != nil {
		return err
	}
	defer messages.Stop()
	go func() {
		select {
		case <-pulling.Done():
		case <-lost:
		}
		messages.Drain()
	}()

	for {
		msg, err := messages.Next()
		switch {
		case err == nil:
			err = p.accept(msg)
		case errors.Is(err, jetstream.ErrNoHeartbeat):
			messages.Drain()
			err = p.checkExists(ctx)
		case errors.Is(err, jetstream.ErrMsgIteratorClosed) && !errors.Is(err, jetstream.ErrConnectionClosed):
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func (p puller) accept(msg jetstream.Msg) error {
	metadata, err := msg.Metadata()
	if err == nil {
		p.ledger.add(&delivery{msg, metadata})
	}
	return err
}

// checkExists looks into a silence. The server announces a deletion only to open requests.
func (p puller) checkExists(ctx context.Context) error {
	_, err := p.source.Info(ctx)
	if errors.Is(err, jetstream.ErrConsumerNotFound) || errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	} else if err != nil && ctx.Err() == nil {
		p.log.Warn("the server does not answer", "error", err)
	}
	return nil
}
