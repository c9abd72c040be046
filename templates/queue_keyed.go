//poolgen:if Keyed

package templates

import (
	"cmp"
	"slices"

	"github.com/poolgen/poolgen/runtime/poolimpl/keyedqueue"
)

var _ = bind[xPoolQueue, xPoolLanes](Options.Keyed)

// xPoolLanes yields the oldest job whose key is free, and counts that key as taken
// until it is released.
//
// Jobs wait in one shared line. A job moves into a lane, a queue for its key alone, only if
// the key is taken when it reaches the front. So there are no more lanes than workers,
// however many keys are waiting, and a job in a lane is older than any in the line.
type xPoolLanes struct {
	line     xPoolChain
	taken    keyedqueue.KeySet[xPoolKey]
	laneOf   map[xPoolKey]*xPoolLane // for the taken keys that have jobs waiting
	lanes    []*xPoolLane            // the values of laneOf, since scanning a map costs as much as its largest size
	spare    *xPoolLane              // saves a steady load from allocating
	runnable xPoolRing               // jobs that took over their key from a finished job; they go first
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

func (q *xPoolLanes) isFree(key xPoolKey) bool { return !q.taken.Has(key) }

// claim takes key if it is free, and reports whether it was.
func (q *xPoolLanes) claim(key xPoolKey) bool { return q.taken.Add(key) }

// release passes key on to the next job in its lane, or else frees it.
func (q *xPoolLanes) release(key xPoolKey) {
	if len(q.lanes) == 0 || q.laneOf[key] == nil { // The first test saves a map lookup.
		q.taken.Remove(key)
		return
	}
	var job xPoolJob
	lane := q.laneOf[key]
	lane.jobs.pop(&job)
	q.runnable.push(&job)
	q.trimLane(lane)
}

// trimLane shrinks a lane that has lost jobs, and removes it if it has none left.
func (q *xPoolLanes) trimLane(lane *xPoolLane) {
	lane.jobs.shrink()
	if lane.jobs.len() > 0 {
		return
	}
	// The last lane fills the gap.
	last := len(q.lanes) - 1
	q.lanes[last].index = lane.index
	q.lanes[lane.index] = q.lanes[last]
	q.lanes[last] = nil
	q.lanes = q.lanes[:last]
	delete(q.laneOf, lane.key)
	*lane = xPoolLane{jobs: lane.jobs}
	q.spare = lane
}

func (q *xPoolLanes) push(job *xPoolJob) {
	q.arrivals++
	job.seq = q.arrivals
	q.count++
	// A job whose key is taken skips an empty line. So the line stays empty while a worker is
	// free, and a new job that starts at once overtakes nobody.
	if q.line.len() > 0 || q.isFree(job.key) {
		q.line.push(job)
	} else {
		q.pushToLane(job)
	}
}

// pushToLane puts job in the lane of its key, which is taken.
func (q *xPoolLanes) pushToLane(job *xPoolJob) {
	lane := q.laneOf[job.key]
	if lane == nil {
		lane = q.spare
		q.spare = nil
		if lane == nil {
			lane = &xPoolLane{}
		}
		if q.laneOf == nil {
			q.laneOf = map[xPoolKey]*xPoolLane{}
		}
		lane.key = job.key
		lane.index = len(q.lanes)
		q.laneOf[job.key] = lane
		q.lanes = append(q.lanes, lane)
	}
	lane.jobs.push(job)
}

// pop moves the next job that can run into job, if there is one.
func (q *xPoolLanes) pop(job *xPoolJob) bool {
	if q.runnable.len() > 0 {
		q.runnable.pop(job)
		q.runnable.shrink()
		q.count--
		return true
	}
	for q.line.pop(job) {
		if q.claim(job.key) {
			q.count--
			return true
		}
		q.pushToLane(job)
	}
	return false
}

// flatten makes pop yield every job in order of arrival, whatever its key.
func (q *xPoolLanes) flatten() {
	var jobs []xPoolJob
	var job xPoolJob
	for _, lane := range q.lanes {
		for lane.jobs.pop(&job) {
			jobs = append(jobs, job)
		}
	}
	for q.runnable.pop(&job) || q.line.pop(&job) {
		jobs = append(jobs, job)
	}
	slices.SortFunc(jobs, func(a, b xPoolJob) int { return cmp.Compare(a.seq, b.seq) })
	q.laneOf = nil
	q.lanes = nil
	q.runnable = xPoolRing{slots: jobs, count: len(jobs)}
}

// sweep removes the tombstones of cancelled tasks, except those that hold a key.
func (q *xPoolLanes) sweep() {
	q.line.sweep()
	q.count = q.line.len() + q.runnable.len()
	for i := len(q.lanes) - 1; i >= 0; i-- {
		lane := q.lanes[i]
		lane.jobs.sweep()
		q.count += lane.jobs.len()
		q.trimLane(lane)
	}
}

// all yields the jobs that have their key, those that wait for it, and then the line.
func (q *xPoolLanes) all(yield func(*xPoolJob) bool) {
	more := true
	note := func(job *xPoolJob) bool {
		more = more && yield(job)
		return more
	}
	q.runnable.all(note)
	for i := 0; more && i < len(q.lanes); i++ {
		q.lanes[i].jobs.all(note)
	}
	q.line.all(note)
}
