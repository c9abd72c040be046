package poolimpl

import (
	"context"
	"runtime/pprof"
	"time"
)

// labels is a context that is only for pprof.SetGoroutineLabels, which asks it for one value. It
// returns that value whatever the key. Workers set their labels between tasks, and a search for the
// key would add a tenth to the cost of a tiny task.
type labels struct {
	context.Context
	value any
}

func (l *labels) Value(any) any { return l.value }

func newLabels(pool string) *labels {
	recorder := &labelRecorder{Context: pprof.WithLabels(context.Background(), pprof.Labels("pool", pool))}
	pprof.Label(recorder, "pool") // This makes pprof ask for the value.
	return (*labels)(recorder)
}

// labelRecorder remembers the value that pprof asks for, whose key pprof does not export.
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
	read  time.Duration // when the clock was read, from the epoch of the pool's IdleWorkers
}

// RefreshProfileLabel is SetProfileLabel for a worker that runs one task after another. That would add
// a third to the cost of tiny tasks, so while they stay tiny it is done only now and then.
func (l *Lifecycle) RefreshProfileLabel(w *Worker) {
	w.labelPace.skips--
	if w.labelPace.skips < 0 {
		l.relabel(&w.labelPace)
	}
}

// relabel sets the label, and decides from the speed of the latest tasks how many may go without.
func (l *Lifecycle) relabel(p *labelPace) {
	l.SetProfileLabel()
	p.skips = 0
	p.tasks++
	if p.tasks < tasksPerLabel {
		return
	}
	now := time.Since(l.parked.epoch)
	took := now - p.read
	*p = labelPace{read: now}
	// No time passes in a synctest bubble, which says nothing of the size of the tasks.
	if 0 < took && took < tasksPerLabel*time.Microsecond {
		p.skips = tasksPerLabel - 1
		p.tasks = tasksPerLabel - 1
	}
}
