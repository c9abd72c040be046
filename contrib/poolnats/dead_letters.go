package poolnats

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// DeadLetter is a task that has failed for good.
type DeadLetter[T any] struct {
	Seq        uint64 // for Replay and Delete
	Task       T      // zero if Body cannot be decoded
	Body       []byte
	Error      string    // the first KiB of the last failure, on one line
	Deliveries int       // every delivery, even one that spent no attempt
	Time       time.Time // when it became a dead letter
}

// DeadLetters yields the dead letters that exist when the loop starts, oldest first, and fetches one at a time.
// The loop may replay or delete them. An error is the last thing that it yields.
func (q *Queue[T]) DeadLetters(ctx context.Context) iter.Seq2[DeadLetter[T], error] {
	return func(yield func(DeadLetter[T], error) bool) {
		for msg, err := range q.storedLetters(ctx) {
			if err != nil {
				yield(DeadLetter[T]{}, q.wrap(err))
				return
			}
			if !yield(q.readLetter(msg), nil) {
				return
			}
		}
	}
}

// storedLetters is DeadLetters, with the messages as the server has them.
func (q *Queue[T]) storedLetters(ctx context.Context) iter.Seq2[*jetstream.RawStreamMsg, error] {
	return func(yield func(*jetstream.RawStreamMsg, error) bool) {
		dead, err := q.js.Stream(ctx, q.deadStream())
		if err != nil {
			yield(nil, err)
			return
		}
		last := dead.CachedInfo().State.LastSeq
		for seq := uint64(1); seq <= last; {
			msg, err := firstMessageFrom(ctx, dead, seq, ">")
			if errors.Is(err, jetstream.ErrMsgNotFound) {
				return
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if msg.Sequence > last || !yield(msg, nil) {
				return
			}
			seq = msg.Sequence + 1
		}
	}
}

func (q *Queue[T]) readLetter(msg *jetstream.RawStreamMsg) DeadLetter[T] {
	letter := DeadLetter[T]{Seq: msg.Sequence, Body: msg.Data, Error: msg.Header.Get(errorHeader), Time: msg.Time}
	letter.Deliveries, _ = strconv.Atoi(msg.Header.Get(deliveriesHeader))
	if task, err := q.decode(msg.Header, msg.Data); err == nil {
		letter.Task = task
	}
	return letter
}

// Replay queues a dead letter's task afresh, with its headers, and then deletes the letter. It is
// safe to repeat within Config.DuplicateWindow. If there is no such letter, the error wraps
// [jetstream.ErrMsgNotFound].
func (q *Queue[T]) Replay(ctx context.Context, seq uint64) error {
	return q.removeLetter(ctx, seq, func(letter *jetstream.RawStreamMsg) error {
		header := userHeaders(letter.Header)
		copyHeader(header, formatHeader, letter.Header, formatHeader)
		copyHeader(header, idHeader, letter.Header, idHeader)
		// With its old id, the server would take the task for a duplicate.
		header.Set(jetstream.MsgIDHeader, fmt.Sprintf("replay/%d-%d", seq, letter.Time.UnixNano()))
		header.Set(replayHeader, strconv.FormatUint(seq, 10))
		if q.config.Key != nil {
			header.Set(keyHeader, q.keyTokenOf(letter))
		}
		return q.storeOnce(ctx, &nats.Msg{Subject: q.taskSubject(header.Get(keyHeader)), Header: header, Data: letter.Data})
	})
}

// keyTokenOf returns the token of a dead letter's key. It prefers the key of the decoded task, since
// a message that was published by hand may have no header for it.
func (q *Queue[T]) keyTokenOf(letter *jetstream.RawStreamMsg) string {
	token := letter.Header.Get(keyHeader)
	if !validName.MatchString(token) { // it goes into a subject
		token = keyToken("")
	}
	if task, err := q.decode(letter.Header, letter.Data); err == nil {
		// If Config.Key panics, the header's token has to do.
		_ = catchPanic(func() error {
			token = keyToken(q.config.Key(task))
			return nil
		})
	}
	return token
}

// Delete removes a dead letter. If there is no such letter, the error wraps [jetstream.ErrMsgNotFound].
func (q *Queue[T]) Delete(ctx context.Context, seq uint64) error {
	return q.removeLetter(ctx, seq, func(*jetstream.RawStreamMsg) error { return nil })
}

// removeLetter deletes a dead letter, once beforeDelete has succeeded for it.
func (q *Queue[T]) removeLetter(ctx context.Context, seq uint64, beforeDelete func(*jetstream.RawStreamMsg) error) (err error) {
	defer func() {
		if err != nil {
			err = q.wrap(fmt.Errorf("dead letter %d: %w", seq, err))
		}
	}()
	if seq == 0 {
		return jetstream.ErrMsgNotFound
	}
	dead, err := q.js.Stream(ctx, q.deadStream())
	if err != nil {
		return err
	}
	letter, err := dead.GetMsg(ctx, seq)
	if err != nil {
		return err
	}
	if err := beforeDelete(letter); err != nil {
		return err
	}
	err = dead.DeleteMsg(ctx, seq)
	if err == nil {
		return nil
	}
	_, lookupErr := dead.GetMsg(ctx, seq)
	if errors.Is(lookupErr, jetstream.ErrMsgNotFound) {
		return nil // another call has deleted it meanwhile
	}
	return err
}
