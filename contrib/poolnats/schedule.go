package poolnats

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/cron"
	"github.com/poolgen/poolgen/contrib/poolnats/internal/jsapi"
)

// An id's delayed task and its repeating schedule are in two streams, so no one write replaces either
// with the other. Where calls of ScheduleAt and ScheduleCron overlap, the repeating schedule stays:
// ScheduleAt removes that only before it stores its task, and ScheduleCron stores it again after it
// has removed a task.

// ScheduleAt is like PublishAt, but replaces the task or the repeating schedule that id has waiting,
// even if at is past. An id is any text. Once its task is due, another call is a new task.
//
// After an error from the server, id may have the old schedule, the new one, both or neither, so call it
// again. If calls of ScheduleAt and ScheduleCron overlap for one id, only one of the two schedules stays.
func (q *Queue[T]) ScheduleAt(ctx context.Context, id string, task T, at time.Time) error {
	return q.wrap(q.scheduleAt(ctx, idToken(id), task, at))
}

func (q *Queue[T]) scheduleAt(ctx context.Context, token string, task T, at time.Time) error {
	msg, err := q.taskMessage(ctx, "", task)
	if err != nil {
		return err
	}
	// The new schedule cannot take the old one's subject: if the old one were firing at that moment,
	// the server would then delete the new one.
	if err := q.makeDelayed(ctx, "id."+token, msg, at); err != nil {
		return err
	}
	if _, err := q.removeCron(ctx, token); err != nil {
		return err
	}
	stored, err := q.storeAndConfirm(ctx, msg)
	if err != nil {
		return err
	}
	// If an overlapping ScheduleCron has stored its schedule meanwhile, the new task must go too.
	hasCron, err := q.hasCron(ctx, token)
	if err != nil {
		return err
	}
	firstKept := stored.Sequence
	if hasCron {
		firstKept++
	}
	_, err = q.removeDelayed(ctx, token, firstKept)
	return err
}

func (q *Queue[T]) hasCron(ctx context.Context, token string) (bool, error) {
	stream, err := q.js.Stream(ctx, q.cronStream())
	if err == nil {
		_, err = stream.GetLastMsgForSubject(ctx, q.lineSubject(token))
	}
	if errors.Is(err, jetstream.ErrStreamNotFound) || errors.Is(err, jetstream.ErrMsgNotFound) {
		return false, nil
	}
	return err == nil, err
}

// ScheduleCron makes task join the queue once at each slot of line, by the server's clock, until id is
// unscheduled or replaced. It replaces what id has waiting. A call with the id's stored line and task
// writes nothing, so every process may make it when it starts, and a deployment does not restart an
// interval. Every task has the headers of the call that did write. After an error, call it again, as for
// [Queue.ScheduleAt].
//
// The line is five cron fields, in UTC or after a zone, or an interval of whole seconds:
//
//	*/15 9-17 * * mon-fri
//	CRON_TZ=Europe/Berlin 30 3 * * 7
//	@every 90s
//
// Both 0 and 7 are Sunday. If neither the day of the month nor the day of the week is *, a day that matches
// either will do. Your machines and the servers must all know the zone. An interval counts from when it was stored.
//
// A line is refused if the server would skip or double a slot when the zone's clocks change in the next
// 28 years. Examples are "30 2 * * *" in Berlin and "0 9 * * 1-5" in Santiago. Choose another time, or UTC.
// A line that covers all 24 hours keeps its pace through the change.
//
// All the slots that pass while the server is down, has no leader or has no storage give one task in total.
// While the task stream is at a limit that you have set, the last 64 slots of each id wait for room.
func (q *Queue[T]) ScheduleCron(ctx context.Context, id string, task T, line string) error {
	return q.wrap(q.scheduleCron(ctx, idToken(id), task, line))
}

func (q *Queue[T]) scheduleCron(ctx context.Context, token string, task T, line string) error {
	schedule, err := cron.Translate(line, time.Now())
	if err != nil {
		return fmt.Errorf("cron line %q: %w", line, err)
	}
	msg, err := q.taskMessage(ctx, "", task)
	if err != nil {
		return err
	}
	if err := q.prepareCron(ctx, msg); err != nil {
		return err
	}
	msg.Subject = q.lineSubject(token)
	msg.Header.Set(jetstream.ScheduleHeader, schedule.Pattern)
	key := cmp.Or(msg.Header.Get(keyHeader), "none")
	msg.Header.Set(jetstream.ScheduleTargetHeader, q.slotSubject(token, key))
	if schedule.Zone != "" {
		msg.Header.Set(jetstream.ScheduleTimeZoneHeader, schedule.Zone)
	}

	for {
		err := q.storeCronIfChanged(ctx, msg)
		if jsapi.IsConflict(err) && jsapi.Sleep(ctx, jsapi.RetryPause) {
			continue // another process has written meanwhile
		}
		if err != nil {
			return err
		}
		// A delayed task may be that of an overlapping ScheduleAt, which has then removed the schedule.
		removed, err := q.removeDelayed(ctx, token, math.MaxUint64)
		if err != nil || !removed {
			return err
		}
	}
}

// storeCronIfChanged leaves an equal schedule alone, since a write starts its interval afresh. It fails
// with a conflict if another process writes meanwhile.
func (q *Queue[T]) storeCronIfChanged(ctx context.Context, msg *nats.Msg) error {
	stream, err := q.js.Stream(ctx, q.cronStream())
	if err != nil {
		return err
	}
	var replaced uint64
	stored, err := stream.GetLastMsgForSubject(ctx, msg.Subject)
	switch {
	case errors.Is(err, jetstream.ErrMsgNotFound):
	case err != nil:
		return err
	case q.isSameCron(stored, msg):
		return nil
	default:
		replaced = stored.Sequence
	}
	_, err = q.js.PublishMsg(ctx, msg, jetstream.WithExpectLastSequencePerSubject(replaced))
	return err
}

// isSameCron reports whether msg has the stored schedule's line and task. It ignores the
// headers of Config.Inject, which differ from call to call.
func (q *Queue[T]) isSameCron(stored *jetstream.RawStreamMsg, msg *nats.Msg) bool {
	for _, name := range []string{jetstream.ScheduleHeader, jetstream.ScheduleTimeZoneHeader, jetstream.ScheduleTargetHeader, formatHeader} {
		if stored.Header.Get(name) != msg.Header.Get(name) {
			return false
		}
	}
	if bytes.Equal(stored.Data, msg.Data) {
		return true
	}
	// A codec may have several encodings of a task, as gob has of a map.
	storedTask, storedErr := q.decode(stored.Header, stored.Data)
	task, err := q.decode(msg.Header, msg.Data)
	return storedErr == nil && err == nil && reflect.DeepEqual(storedTask, task)
}

// Unschedule removes the task or the repeating schedule that id has waiting, and reports whether it had
// one. A task that is already due still runs.
func (q *Queue[T]) Unschedule(ctx context.Context, id string) (found bool, err error) {
	token := idToken(id)
	foundDelayed, err := q.removeDelayed(ctx, token, math.MaxUint64)
	if err != nil {
		return foundDelayed, q.wrap(err)
	}
	foundCron, err := q.removeCron(ctx, token)
	return foundDelayed || foundCron, q.wrap(err)
}

// removeDelayed removes an id's delayed tasks with a sequence below before. So of several processes
// that each store one and then call this, the last to store keeps its own.
func (q *Queue[T]) removeDelayed(ctx context.Context, token string, before uint64) (found bool, err error) {
	stream, err := q.js.Stream(ctx, q.delayStream())
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return deleteMessages(ctx, stream, q.delaySubject("id."+token+".*"), before)
}

// removeCron removes an id's repeating schedule, and the copies of its tasks.
func (q *Queue[T]) removeCron(ctx context.Context, token string) (found bool, err error) {
	stream, err := q.js.Stream(ctx, q.cronStream())
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	found, err = deleteMessages(ctx, stream, q.lineSubject(token), math.MaxUint64)
	if err != nil || !found {
		return found, err
	}
	due, err := stream.PushConsumer(ctx, q.cronRoute().consumer.Name)
	if err != nil {
		return true, err
	}
	// The copies that the task stream has not confirmed must stay, or their tasks would be lost.
	confirmed := due.CachedInfo().AckFloor.Stream
	return true, stream.Purge(ctx, jetstream.WithPurgeSubject(q.slotSubject(token, "*")), jetstream.WithPurgeSequence(confirmed+1))
}

// deleteMessages deletes the messages that match filter and have a sequence below before. It reports whether
// this call deleted any, which a purge would not.
func deleteMessages(ctx context.Context, stream jetstream.Stream, filter string, before uint64) (deleted bool, err error) {
	for seq := uint64(1); ; seq++ {
		msg, err := firstMessageFrom(ctx, stream, seq, filter)
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return deleted, nil
		}
		if err != nil || msg.Sequence >= before {
			return deleted, err
		}
		seq = msg.Sequence
		err = stream.DeleteMsg(ctx, seq)
		if err == nil {
			deleted = true
			continue
		}
		// It may have fired meanwhile, or another call may have deleted it.
		_, lookupErr := stream.GetMsg(ctx, seq)
		if !errors.Is(lookupErr, jetstream.ErrMsgNotFound) {
			return deleted, err
		}
	}
}
