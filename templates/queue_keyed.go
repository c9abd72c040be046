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
	lanes    map[xPoolKey]*xPoolRing // by taken key; nil until a job steps aside
	cleared  xPoolRing               // jobs that have been passed their key, and go first
	count    int
	arrivals uint64
}

func (q *xPoolLanes) len() int { return q.count }

// claim takes key if it is free, and reports whether it was.
func (q *xPoolLanes) claim(key xPoolKey) bool {
	if _, taken := q.lanes[key]; taken {
		return false
	}
	if q.lanes == nil {
		q.lanes = map[xPoolKey]*xPoolRing{}
	}
	q.lanes[key] = nil
	return true
}

// release passes key on to the next job in its lane, or else frees it.
func (q *xPoolLanes) release(key xPoolKey) {
	var job xPoolJob
	if lane := q.lanes[key]; lane != nil && lane.pop(&job) {
		q.cleared.push(&job)
	} else {
		delete(q.lanes, key)
	}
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
	lane, taken := q.lanes[job.key]
	if !taken {
		return false
	}
	if lane == nil {
		lane = &xPoolRing{}
		q.lanes[job.key] = lane
	}
	lane.push(job)
	return true
}

// pop moves the next job that can run into job, if there is one.
func (q *xPoolLanes) pop(job *xPoolJob) bool {
	found := q.cleared.pop(job)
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
		for lane != nil && lane.pop(&job) {
			jobs = append(jobs, job)
		}
	}
	for q.cleared.pop(&job) || q.line.pop(&job) {
		jobs = append(jobs, job)
	}
	slices.SortFunc(jobs, func(a, b xPoolJob) int { return cmp.Compare(a.seq, b.seq) })
	q.cleared = xPoolRing{slots: jobs, count: len(jobs)}
}

// sweep removes the shells of cancelled tasks, but for those that hold a key.
func (q *xPoolLanes) sweep() {
	q.line.sweep()
	q.count = q.line.len() + q.cleared.len()
	for _, lane := range q.lanes {
		if lane != nil {
			lane.sweep()
			q.count += lane.len()
		}
	}
}
