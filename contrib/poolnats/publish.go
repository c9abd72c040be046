package poolnats

import (
	"context"
	"fmt"
	"net/url"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/jsapi"
)

// Publish returns once the server has stored task. After an error such as a timeout the task
// may have been stored all the same, so use PublishWithID if you will try again.
//
// A task that is too large for the server gives an error that wraps [nats.ErrMaxPayload].
func (q *Queue[T]) Publish(ctx context.Context, task T) error {
	return q.PublishWithID(ctx, "", task)
}

// PublishWithID is like Publish, but succeeds without storing task if one with the same id
// was stored within Config.DuplicateWindow. An empty id is none.
//
// The id is remembered across a restart of the server. That takes three round trips: to look the id up,
// to store the task, and to record the id. If a crash or a timeout cuts the call off before the third,
// and the server restarts after the task has finished, the id is forgotten.
func (q *Queue[T]) PublishWithID(ctx context.Context, id string, task T) error {
	msg, err := q.taskMessage(ctx, id, task)
	if err == nil {
		err = q.storeOnce(ctx, msg)
	}
	return q.wrap(err)
}

func (q *Queue[T]) taskMessage(ctx context.Context, id string, task T) (*nats.Msg, error) {
	data, err := q.config.Encode(task)
	if err != nil {
		return nil, fmt.Errorf("encoding the task: %w", err)
	}
	header := nats.Header{}
	if q.config.Inject != nil {
		q.config.Inject(ctx, header)
		header = userHeaders(header)
	}
	header.Set(formatHeader, strconv.Itoa(currentFormat))
	if id != "" {
		// The client trims a header and blanks its line breaks, which would make distinct ids equal.
		header.Set(jetstream.MsgIDHeader, url.PathEscape(id))
	}
	if q.config.Key != nil {
		header.Set(keyHeader, keyToken(q.config.Key(task)))
	}
	msg := &nats.Msg{Subject: q.taskSubject(header.Get(keyHeader)), Header: header, Data: data}
	size := sizeAsDeadLetter(msg)
	limit := q.js.Conn().MaxPayload() // 0 until the first connection
	if limit > 0 && size > limit {
		return nil, fmt.Errorf("a task of %d bytes needs %d with its headers, and the server's max_payload is %d: %w",
			len(data), size, limit, nats.ErrMaxPayload)
	}
	return msg, nil
}

func (q *Queue[T]) store(ctx context.Context, msg *nats.Msg) error {
	_, err := q.storeAndConfirm(ctx, msg)
	return err
}

func (q *Queue[T]) storeAndConfirm(ctx context.Context, msg *nats.Msg) (*jetstream.PubAck, error) {
	stored, err := q.js.PublishMsg(ctx, msg)
	if jsapi.HasCode(err, jsapi.ExceedsStreamSize) {
		return nil, q.tooLarge(msg)
	}
	return stored, err
}

func (q *Queue[T]) tooLarge(msg *nats.Msg) error {
	return fmt.Errorf("a task of %d bytes is over the max_msg_size of stream %s: %w", len(msg.Data), q.taskStream(), nats.ErrMaxPayload)
}
