package poolimpl

import (
	"context"
	"runtime/pprof"
	"time"
)

// labels is a context for pprof.SetGoroutineLabels alone, which asks it for one value. Workers
// call that between tasks, and a search for the key would cost a tenth of a tiny one.
type labels struct {
	context.Context
	value any
}

func (l *labels) Value(any) any { return l.value }

func newLabels(pool string) *labels {
	spy := &labelRecorder{Context: pprof.WithLabels(context.Background(), pprof.Labels("pool", pool))}
	pprof.Label(spy, "pool")
	return (*labels)(spy)
}

// labelRecorder remembers the value that pprof asks for, under a key that is its own secret.
type labelRecorder labels

func (s *labelRecorder) Value(key any) any {
	s.value = s.Context.Value(key)
	return s.value
}

// SetProfileLabel replaces the pprof labels that this goroutine inherited with the pool's.
func (r *Reporter) SetProfileLabel() { pprof.SetGoroutineLabels(r.labels) }

// SetProfileLabel gives a worker's goroutine the pool's pprof label again, which a task may have replaced.
func (l *Lifecycle) SetProfileLabel() { l.report.SetProfileLabel() }

// tasksPerLabel is how many tasks share one SetProfileLabel, if as many before them averaged under a microsecond.
const tasksPerLabel = 64

// labelPace is how quickly a worker gets through its tasks.
type labelPace struct {
	skips int           // calls of RefreshProfileLabel that are to do nothing
	tasks int           // since the clock was read
	read  time.Duration // from the idlers' epoch
}

// RefreshProfileLabel is SetProfileLabel between the tasks of a streak. That would add a third to the cost of
// tiny ones, so after a stretch of those it is done only once for the next.
func (l *Lifecycle) RefreshProfileLabel(w *Worker) {
	if w.labelPace.skips--; w.labelPace.skips < 0 {
		l.relabel(&w.labelPace)
	}
}

func (l *Lifecycle) relabel(p *labelPace) {
	l.SetProfileLabel()
	p.skips = 0
	if p.tasks++; p.tasks < tasksPerLabel {
		return
	}
	now := time.Since(l.parked.epoch)
	took := now - p.read
	*p = labelPace{read: now}
	if 0 < took && took < tasksPerLabel*time.Microsecond { // a synctest clock stands still
		p.skips, p.tasks = tasksPerLabel-1, tasksPerLabel-1
	}
}
