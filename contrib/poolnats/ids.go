package poolnats

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/jsapi"
)

// The task stream refuses a duplicate id from memory. After a restart it fills its memory from the messages that
// it still has, and a finished task is gone. So each id also gets a record in a stream of its own, for the
// length of the window. The task stream still decides between calls that overlap.
//
// The record is written after the task. A crash between the two can let the task be stored again, but an
// id is never refused unless its task was stored.

// idRecords is what a Queue knows of its stream of ids.
type idRecords struct {
	opened  atomic.Pointer[idStream]
	refused atomic.Bool // the server allows no such stream, so the task stream's memory has to do
}

type idStream struct {
	jetstream.Stream
	validFrom time.Time // earlier records are those of a deleted queue with this name
}

// storeOnce stores msg, unless one with its id was stored within the duplicate window.
func (q *Queue[T]) storeOnce(ctx context.Context, msg *nats.Msg) error {
	id := msg.Header.Get(jetstream.MsgIDHeader)
	if id == "" || q.ids.refused.Load() {
		return q.store(ctx, msg)
	}
	record := q.idSubject(idToken(id))
	recordCtx, stop := q.cancelOnIDDenial(ctx)
	defer stop()

	recorded, err := q.isRecorded(recordCtx, record)
	if refusal := idRefusal(recordCtx, err); refusal != nil {
		q.stopRecordingIDs(refusal)
		return q.store(ctx, msg)
	}
	if err != nil {
		return fmt.Errorf("stream %s: %w", q.idStream(), err)
	}
	if recorded {
		return nil
	}

	stored, err := q.storeAndConfirm(ctx, msg)
	if err != nil || stored.Duplicate { // a duplicate's record would make the window longer
		return err
	}
	_, err = q.js.Publish(recordCtx, record, nil)
	if err == nil {
		return nil
	}
	if refusal := idRefusal(recordCtx, err); refusal != nil {
		q.stopRecordingIDs(refusal)
		return nil
	}
	q.config.Logger.Warn("a task is stored, but a restart of the server may forget its id", "stream", q.idStream(), "error", err)
	return nil
}

func (q *Queue[T]) isRecorded(ctx context.Context, record string) (bool, error) {
	if ids := q.ids.opened.Load(); ids != nil {
		recorded, err := ids.has(ctx, record)
		if !errors.Is(err, jetstream.ErrStreamNotFound) {
			return recorded, err
		}
	}
	ids, err := q.openIDStream(ctx)
	if err != nil {
		return false, err
	}
	q.ids.opened.Store(ids)
	return ids.has(ctx, record)
}

func (s *idStream) has(ctx context.Context, record string) (bool, error) {
	msg, err := s.GetLastMsgForSubject(ctx, record)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return !msg.Time.Before(s.validFrom), nil
}

var errNoIDStream = errors.New("the server allows no stream of ids")

// openIDStream makes the stream if it is missing, and has it follow the task stream's window.
func (q *Queue[T]) openIDStream(ctx context.Context) (*idStream, error) {
	tasks, err := retryLookup(ctx, func() (jetstream.Stream, error) { return findStream(ctx, q.js, q.taskStream()) })
	if err != nil {
		return nil, err
	}
	window := tasks.CachedInfo().Config.Duplicates
	if window == 0 { // as a max_age, that would keep ids for ever
		return nil, fmt.Errorf("%w: stream %s has no duplicate_window", errNoIDStream, q.taskStream())
	}
	want := q.streamConfig(q.idStream(), q.idSubject("*"), jetstream.LimitsPolicy)
	want.MaxAge = window
	want.Duplicates = window
	ids, err := q.openRecordStream(ctx, want)
	if err == nil && ids.CachedInfo().Config.MaxAge != window {
		config := ids.CachedInfo().Config
		config.MaxAge = window
		config.Duplicates = window
		ids, err = q.js.UpdateStream(ctx, config)
	}
	_, isAnswer := errors.AsType[*jetstream.APIError](err)
	isRefused := isAnswer && !jsapi.IsTransient(err)
	if isRefused || errors.Is(err, errNothingToReserve) {
		return nil, fmt.Errorf("%w: %w", errNoIDStream, err)
	}
	if err != nil {
		return nil, err
	}
	return &idStream{ids, tasks.CachedInfo().Created}, nil
}

// cancelOnIDDenial returns a context that ends if the server denies the connection a subject of the
// stream of ids. A denied request gets no answer, and would use up the caller's time.
func (q *Queue[T]) cancelOnIDDenial(ctx context.Context) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	conn := q.js.Conn()
	oldError := conn.LastError() // the connection keeps its last error, even if the cause is gone
	go func() {
		for jsapi.Sleep(ctx, jsapi.RetryPause) {
			if err := jsapi.Denial(conn, oldError, "."+q.idStream()+`"`, `"`+q.idSubject("")); err != nil {
				cancel(fmt.Errorf("%w: %w", errNoIDStream, err))
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

// idRefusal returns the cause of ctx or else err, if that shows that the queue cannot record ids.
func idRefusal(ctx context.Context, err error) error {
	if cause := context.Cause(ctx); errors.Is(cause, errNoIDStream) {
		return cause
	}
	if errors.Is(err, errNoIDStream) {
		return err
	}
	return nil
}

// stopRecordingIDs lets publishing go on without records, since an account's limits and permissions
// may leave no room for them. It logs the first refusal.
func (q *Queue[T]) stopRecordingIDs(refusal error) {
	wasRefused := q.ids.refused.Swap(true)
	if !wasRefused {
		q.config.Logger.Error("a restart of the server will forget the ids of finished tasks; allow this stream, and open the queue again",
			"stream", q.idStream(), "subject", q.idSubject("*"), "error", refusal)
	}
}
