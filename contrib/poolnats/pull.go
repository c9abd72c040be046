package poolnats

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A request that the server has lost is noticed after this long, by its missing heartbeats.
const pullExpiry = 4 * time.Second

// puller gets messages from the server, as many as the ledger wants.
type puller struct {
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

// pull waits for n messages, or the end of ctx.
func (p puller) pull(ctx context.Context, n int, ahead bool) error {
	if ahead {
		// A lead suits the tasks that have just run, and not those that come after a lull.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, 2*paceWindow)
		defer cancel()
	}
	// Fetch is simpler, but ending it drops the messages on their way for a whole ack wait.
	// The buffer has room for a heartbeat and a status beside the messages.
	messages, err := p.source.Messages(jetstream.StopAfter(n), jetstream.PullMaxMessages(n+2), jetstream.PullExpiry(pullExpiry))
	if err != nil {
		return err
	}
	defer messages.Stop()
	defer context.AfterFunc(ctx, messages.Drain)()

	for {
		msg, err := messages.Next()
		switch {
		case err == nil:
			err = p.accept(msg)
		case errors.Is(err, jetstream.ErrNoHeartbeat):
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
