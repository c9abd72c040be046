package poolnats

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/cron"
)

// inspectDelayed returns when a message in the stream of delayed tasks is due, and how to restart it.
func (q *Queue[T]) inspectDelayed(ctx context.Context, _ jetstream.Stream, msg *jetstream.RawStreamMsg) (firing, error) {
	text, isSchedule := strings.CutPrefix(msg.Header.Get(jetstream.ScheduleHeader), atPrefix)
	if !isSchedule {
		return firing{}, nil
	}
	due, err := time.Parse(time.RFC3339Nano, text)
	if due.Before(msg.Time) {
		due = msg.Time
	}
	return firing{due: due, restart: func() error { return q.rewriteSchedule(ctx, msg) }}, err
}

// inspectCron returns when a repeating schedule is next due, and how to restart it. A restart
// queues one task for all the slots that were missed, as the server does after an outage.
func (q *Queue[T]) inspectCron(ctx context.Context, stream jetstream.Stream, msg *jetstream.RawStreamMsg) (firing, error) {
	rewrite := func() error { return q.rewriteSchedule(ctx, msg) }
	restart := func() error {
		if err := q.storeMissedSlot(ctx, msg); err != nil {
			return err
		}
		return rewrite()
	}

	slot, err := stream.GetLastMsgForSubject(ctx, msg.Header.Get(jetstream.ScheduleTargetHeader))
	if err != nil && !errors.Is(err, jetstream.ErrMsgNotFound) {
		return firing{}, err
	}
	if err != nil || slot.Sequence < msg.Sequence { // it has not fired yet
		schedule := cron.Schedule{Pattern: msg.Header.Get(jetstream.ScheduleHeader), Zone: msg.Header.Get(jetstream.ScheduleTimeZoneHeader)}
		due, err := schedule.First(msg.Time)
		if err != nil {
			// An error would keep the worker from reading the schedules after this one.
			q.config.Logger.Warn("this worker cannot tell whether a schedule is stuck", "subject", msg.Subject, "error", err)
			return firing{}, nil
		}
		return firing{due: due, restart: restart}, nil
	}
	next := slot.Header.Get(jetstream.ScheduleNextHeader)
	if next == "" { // a restart has stored the missed slot, and got no further
		return firing{due: slot.Time, restart: rewrite}, nil
	}
	due, err := time.Parse(time.RFC3339Nano, next)
	return firing{due: due, restart: restart}, err
}

// storeMissedSlot stores the task of a repeating schedule, unless that has changed since it was read.
func (q *Queue[T]) storeMissedSlot(ctx context.Context, schedule *jetstream.RawStreamMsg) error {
	header := userHeaders(schedule.Header)
	copyHeader(header, formatHeader, schedule.Header, formatHeader)
	copyHeader(header, keyHeader, schedule.Header, keyHeader)
	msg := &nats.Msg{Subject: schedule.Header.Get(jetstream.ScheduleTargetHeader), Header: header, Data: schedule.Data}
	// Every worker may find the schedule stuck, and they all make this id.
	id := fmt.Sprintf("missed/%d-%d", schedule.Sequence, schedule.Time.UnixNano())
	_, err := q.js.PublishMsg(ctx, msg, jetstream.WithMsgID(id), jetstream.WithExpectLastSequenceForSubject(schedule.Sequence, schedule.Subject))
	return err
}

// rewriteSchedule replaces a schedule with a copy, which the server fires afresh. It fails with a
// conflict if the schedule is gone or has changed since it was read.
func (q *Queue[T]) rewriteSchedule(ctx context.Context, schedule *jetstream.RawStreamMsg) error {
	msg := &nats.Msg{Subject: schedule.Subject, Header: schedule.Header, Data: schedule.Data}
	_, err := q.js.PublishMsg(ctx, msg, jetstream.WithExpectLastSequencePerSubject(schedule.Sequence))
	return err
}
