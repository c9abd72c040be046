package poolnats

import "slices"

// recent remembers the last mostHeld tasks. No more can be confirmed while a copy of one is on its
// way, since later deliveries come behind that.
type recent struct {
	tasks  []storedAt
	oldest int
}

type storedAt struct{ seq, time uint64 }

func (r *recent) add(d *delivery) {
	if task := (storedAt{d.seq, d.stored}); len(r.tasks) < mostHeld {
		r.tasks = append(r.tasks, task)
	} else {
		r.tasks[r.oldest], r.oldest = task, (r.oldest+1)%mostHeld
	}
}

func (r *recent) has(d *delivery) bool { return slices.Contains(r.tasks, storedAt{d.seq, d.stored}) }
