package poolnats

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/jsapi"
)

// If storage is full when a schedule fires, the server drops the copy and does not try again until it
// restarts. It tells nobody, and has no list of such schedules. So each worker reads the schedules,
// remembers when they are due, and writes again any that is still there afterwards.

const (
	overdueInterval = 3 * time.Second
	// overdueGrace is well over the quarter of a second by which the server may be late.
	overdueGrace = time.Second
	// overdueBudget limits how long a round reads old schedules, and then new ones, without finding one stuck.
	overdueBudget = 250 * time.Millisecond
)

// watchSchedules restarts stuck schedules until ctx ends.
func (q *Queue[T]) watchSchedules(ctx context.Context, warn func(string, error)) {
	watchers := []*scheduleWatcher{
		{route: q.delayRoute(), inspect: q.inspectDelayed},
		{route: q.cronRoute(), inspect: q.inspectCron},
	}
	for {
		err := q.checkSchedules(ctx, watchers)
		if err != nil && ctx.Err() == nil {
			warn("delayed or scheduled tasks may be late", err)
		}
		if !jsapi.Sleep(ctx, overdueInterval) {
			return
		}
	}
}

func (q *Queue[T]) checkSchedules(ctx context.Context, watchers []*scheduleWatcher) error {
	// The worker of a queue without schedules may have no permission to ask about their streams.
	tasks, err := q.js.Stream(ctx, q.taskStream())
	if err != nil {
		return nil // the rest of Consume reports trouble with the task stream
	}
	var errs []error
	for _, w := range watchers {
		if !w.route.isSourceOf(tasks.CachedInfo().Config) {
			continue
		}
		if !w.consumerChecked {
			err := q.ensureDueConsumer(ctx, w.route)
			w.consumerChecked = err == nil
			errs = append(errs, err)
		}
		errs = append(errs, w.round(ctx, q.js))
	}
	return errors.Join(errs...)
}

// scheduleWatcher follows the schedules of one stream.
type scheduleWatcher struct {
	route           route
	inspect         func(context.Context, jetstream.Stream, *jetstream.RawStreamMsg) (firing, error)
	consumerChecked bool

	created  time.Time         // of the stream that the sequences belong to
	lastRead uint64            // the sequence up to which the schedules have been read
	watched  []watchedSchedule // the earliest first
}

// firing is the next time that the server should fire a schedule.
type firing struct {
	due     time.Time    // zero if the message is no schedule
	restart func() error // makes the server fire it, after it has missed that time
}

type watchedSchedule struct {
	seq     uint64
	due     time.Time
	overdue bool // an earlier round found it still waiting after due
}

// round restarts the known schedules that are stuck, and then reads the new ones.
func (w *scheduleWatcher) round(ctx context.Context, js jetstream.JetStream) error {
	stream, err := js.Stream(ctx, w.route.stream.Name)
	if err != nil {
		return err
	}
	info := stream.CachedInfo()
	// A schedule that was deleted stays on the list until its time, so start over if most are such.
	mostlyDeleted := uint64(len(w.watched)) > 2*info.State.Msgs+10_000
	isNewStream := !info.Created.Equal(w.created)
	if mostlyDeleted || isNewStream {
		w.created = info.Created
		w.lastRead = 0
		w.watched = nil
	}
	cutoff := info.TimeStamp.Add(-overdueGrace) // by the server's clock

	checked, checkErr := w.checkDue(ctx, stream, cutoff)
	added, readErr := w.readNew(ctx, stream, cutoff)
	if len(checked)+len(added) > 0 {
		w.watched = append(w.watched, checked...)
		w.watched = append(w.watched, added...)
		slices.SortFunc(w.watched, func(a, b watchedSchedule) int { return a.due.Compare(b.due) })
	}
	return errors.Join(checkErr, readErr)
}

// checkDue takes the schedules that were due before cutoff off the list, and returns those that are
// to go back on it. It goes on after an error, since there may be room for a smaller task.
func (w *scheduleWatcher) checkDue(ctx context.Context, stream jetstream.Stream, cutoff time.Time) (kept []watchedSchedule, lastErr error) {
	deadline := time.Now().Add(overdueBudget)
	for len(w.watched) > 0 && w.watched[0].due.Before(cutoff) {
		if !time.Now().Before(deadline) || ctx.Err() != nil {
			break
		}
		s := w.watched[0]
		w.watched = w.watched[1:]
		next, err := w.nextFiring(ctx, stream, s.seq)
		switch {
		case err != nil:
			kept = append(kept, s)
			lastErr = err
		case next.due.IsZero():
			// It has fired for the last time, or has been deleted.
		case s.overdue && next.due.Equal(s.due):
			// It takes a second round to be sure, since the server may just have restarted at the first.
			err := next.restart()
			if err == nil {
				deadline = time.Now().Add(overdueBudget)
				continue // readNew finds the copy that replaced it
			}
			kept = append(kept, s)
			if !jsapi.IsConflict(err) { // a conflict only means that another worker came first
				lastErr = err
			}
		default:
			kept = append(kept, watchedSchedule{seq: s.seq, due: next.due, overdue: next.due.Before(cutoff)})
		}
	}
	return kept, lastErr
}

func (w *scheduleWatcher) nextFiring(ctx context.Context, stream jetstream.Stream, seq uint64) (firing, error) {
	msg, err := stream.GetMsg(ctx, seq)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return firing{}, nil
	}
	if err != nil {
		return firing{}, err
	}
	return w.inspect(ctx, stream, msg)
}

// readNew returns schedules that no round has read yet.
func (w *scheduleWatcher) readNew(ctx context.Context, stream jetstream.Stream, cutoff time.Time) (added []watchedSchedule, err error) {
	last := stream.CachedInfo().State.LastSeq
	deadline := time.Now().Add(overdueBudget)
	for w.lastRead < last && time.Now().Before(deadline) {
		msg, err := firstMessageFrom(ctx, stream, w.lastRead+1, w.route.schedules)
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			w.lastRead = last
			break
		}
		if err != nil {
			return added, err
		}
		next, err := w.inspect(ctx, stream, msg)
		if err != nil {
			return added, err
		}
		w.lastRead = msg.Sequence
		if next.due.IsZero() {
			continue
		}
		overdue := next.due.Before(cutoff)
		added = append(added, watchedSchedule{seq: msg.Sequence, due: next.due, overdue: overdue})
		if overdue {
			deadline = time.Now().Add(overdueBudget)
		}
	}
	return added, nil
}
