//poolgen:if Keyed

package templates

import (
	"cmp"
	"slices"
)

var _ = bind[xPoolQueue, xPoolLanes](Options.Keyed)

// xPoolLanes yields the oldest job whose key is free, and counts that key as taken
// until it is released.
//
// Jobs wait in one line, and step aside into their key's lane only if the key is
// taken when they reach the front. So there are no more lanes than workers, however
// many keys are waiting, and a job in a lane is older than any in the line.
type xPoolLanes struct {
	line     xPoolChain
	taken    map[xPoolKey]*xPoolLane // the value is nil while no job has stepped aside
	lanes    []*xPoolLane            // those that are not nil, so that nothing has to scan the keys
	cleared  xPoolRing               // jobs that have been passed their key, and go first
	count    int
	arrivals uint64
}

// xPoolLane has the jobs that wait for one key.
type xPoolLane struct {
	jobs  xPoolRing
	key   xPoolKey
	index int // in lanes
}

func (q *xPoolLanes) len() int { return q.count }

func (q *xPoolLanes) isFree(key xPoolKey) bool {
	_, taken := q.taken[key]
	return !taken
}

// claim takes key if it is free, and reports whether it was.
func (q *xPoolLanes) claim(key xPoolKey) bool {
	if !q.isFree(key) {
		return false
	}
	if q.taken == nil {
		q.taken = map[xPoolKey]*xPoolLane{}
	}
	q.taken[key] = nil
	return true
}

// release passes key on to the next job in its lane, or else frees it.
func (q *xPoolLanes) release(key xPoolKey) {
	var job xPoolJob
	if lane := q.taken[key]; lane == nil {
		delete(q.taken, key)
	} else if lane.jobs.pop(&job) {
		q.cleared.push(&job)
		q.tidy(lane)
	}
}

// tidy follows a lane's losing jobs, and removes it if it has none left.
func (q *xPoolLanes) tidy(lane *xPoolLane) {
	if lane.jobs.len() > 0 {
		lane.jobs.shrink()
		return
	}
	last := len(q.lanes) - 1
	q.lanes[last].index, q.lanes[lane.index] = lane.index, q.lanes[last]
	q.lanes[last], q.lanes, q.taken[lane.key] = nil, q.lanes[:last], nil
}

func (q *xPoolLanes) push(job *xPoolJob) {
	q.arrivals++
	job.seq = q.arrivals
	q.count++
	// The line stays empty while a worker is free, so that claim overtakes nobody.
	if q.line.len() > 0 || !q.stepAside(job) {
		q.line.push(job)
	}
}

// stepAside puts job in its key's lane if the key is taken, and reports whether
// it did.
func (q *xPoolLanes) stepAside(job *xPoolJob) bool {
	lane, taken := q.taken[job.key]
	if !taken {
		return false
	}
	if lane == nil {
		lane = &xPoolLane{key: job.key, index: len(q.lanes)}
		q.taken[job.key], q.lanes = lane, append(q.lanes, lane)
	}
	lane.jobs.push(job)
	return true
}

// pop moves the next job that can run into job, if there is one.
func (q *xPoolLanes) pop(job *xPoolJob) bool {
	found := q.cleared.pop(job)
	if found {
		q.cleared.shrink()
	}
	for !found && q.line.pop(job) {
		found = q.claim(job.key) || !q.stepAside(job)
	}
	if found {
		q.count--
	}
	return found
}

// flatten makes pop yield every job in order of arrival, whatever its key.
func (q *xPoolLanes) flatten() {
	var jobs []xPoolJob
	var job xPoolJob
	for _, lane := range q.lanes {
		for q.taken[lane.key] = nil; lane.jobs.pop(&job); {
			jobs = append(jobs, job)
		}
	}
	for q.cleared.pop(&job) || q.line.pop(&job) {
		jobs = append(jobs, job)
	}
	slices.SortFunc(jobs, func(a, b xPoolJob) int { return cmp.Compare(a.seq, b.seq) })
	q.lanes, q.cleared = nil, xPoolRing{slots: jobs, count: len(jobs)}
}

// sweep removes the shells of cancelled tasks, but for those that hold a key.
func (q *xPoolLanes) sweep() {
	q.line.sweep()
	q.count = q.line.len() + q.cleared.len()
	for i := len(q.lanes) - 1; i >= 0; i-- {
		lane := q.lanes[i]
		lane.jobs.sweep()
		q.count += lane.jobs.len()
		q.tidy(lane)
	}
}

// all yields the jobs that have their key, those that wait for it, and then the line.
func (q *xPoolLanes) all(yield func(*xPoolJob) bool) {
	more := true
	note := func(job *xPoolJob) bool {
		more = more && yield(job)
		return more
	}
	q.cleared.all(note)
	for i := 0; more && i < len(q.lanes); i++ {
		q.lanes[i].jobs.all(note)
	}
	q.line.all(note)
}
