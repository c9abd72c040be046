//go:build withpools

package adaptive

import (
	"container/heap"
	"sync"
	"time"
)

const refusalTime = 10 * time.Millisecond

// A backend serves calls. The kinds differ in what they do beyond their capacity.
type backend interface {
	// serve returns when the call ends, and reports whether it succeeded. The call's work is how long it
	// takes on a backend with room for it.
	serve(work time.Duration) bool
}

// An unlimitedBackend works on every call at full speed.
type unlimitedBackend struct{}

func unlimited(int) backend { return unlimitedBackend{} }

func (unlimitedBackend) serve(work time.Duration) bool {
	time.Sleep(work)
	return true
}

// A refusingBackend works on as many calls as its capacity. Any other fails after refusalTime, and takes
// up no capacity.
type refusingBackend struct{ places chan struct{} }

func refuses(capacity int) backend { return refusingBackend{make(chan struct{}, capacity)} }

func (b refusingBackend) serve(work time.Duration) bool {
	select {
	case b.places <- struct{}{}:
		time.Sleep(work)
		<-b.places
		return true
	default:
		time.Sleep(refusalTime)
		return false
	}
}

// A queueingBackend works on as many calls as its capacity, and the rest wait in order of arrival.
type queueingBackend struct {
	mu       sync.Mutex
	capacity int
	served   int
	waiting  []waitingCall
}

// A waitingCall's timer is stopped until the backend begins its work.
type waitingCall struct {
	work time.Duration
	end  *time.Timer
}

func queues(capacity int) backend { return &queueingBackend{capacity: capacity} }

func (b *queueingBackend) serve(work time.Duration) bool {
	b.mu.Lock()
	if b.served < b.capacity {
		b.served++
		b.mu.Unlock()
		time.Sleep(work)
	} else {
		end := time.NewTimer(time.Hour)
		end.Stop()
		b.waiting = append(b.waiting, waitingCall{work, end})
		b.mu.Unlock()
		<-end.C
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	b.served--
	b.serveWaiting()
	return true
}

// setCapacity lets the calls that are being worked on go on.
func (b *queueingBackend) setCapacity(capacity int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.capacity = capacity
	b.serveWaiting()
}

func (b *queueingBackend) serveWaiting() {
	for len(b.waiting) > 0 && b.served < b.capacity {
		first := b.waiting[0]
		b.waiting = b.waiting[1:]
		b.served++
		first.end.Reset(first.work)
	}
}

// A thrashingBackend works on all its n calls at once. While n is above the capacity, each advances at
// (capacity/n)² of full speed, so the throughput is capacity/n of the best.
type thrashingBackend struct {
	mu        sync.Mutex
	capacity  int
	calls     callHeap
	progress  time.Duration // the work that a call would have done had it been served from the start
	updatedAt time.Time     // when progress was last brought up to date
	nextEnd   *time.Timer
}

func thrashes(capacity int) backend {
	b := &thrashingBackend{capacity: capacity, updatedAt: time.Now()}
	b.nextEnd = time.AfterFunc(time.Hour, b.endDueCalls)
	b.nextEnd.Stop()
	return b
}

func (b *thrashingBackend) serve(work time.Duration) bool {
	ended := make(chan struct{})
	b.mu.Lock()
	b.updateProgress()
	heap.Push(&b.calls, &sharingCall{b.progress + work, ended})
	b.scheduleNextEnd()
	b.mu.Unlock()
	<-ended
	return true
}

func (b *thrashingBackend) endDueCalls() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.updateProgress()
	// Rounding may leave a call a nanosecond short.
	for len(b.calls) > 0 && b.calls[0].due <= b.progress+time.Nanosecond {
		close(heap.Pop(&b.calls).(*sharingCall).ended)
	}
	b.scheduleNextEnd()
}

func (b *thrashingBackend) speed() float64 {
	share := min(float64(b.capacity)/float64(len(b.calls)), 1)
	return share * share
}

func (b *thrashingBackend) updateProgress() {
	now := time.Now()
	b.progress += time.Duration(float64(now.Sub(b.updatedAt)) * b.speed())
	b.updatedAt = now
}

func (b *thrashingBackend) scheduleNextEnd() {
	if len(b.calls) > 0 {
		remaining := b.calls[0].due - b.progress
		b.nextEnd.Reset(time.Duration(float64(remaining) / b.speed()))
	}
}

type sharingCall struct {
	due   time.Duration // the progress at which it ends
	ended chan struct{}
}

// A callHeap has the call that is due first at index 0.
type callHeap []*sharingCall

func (h callHeap) Len() int           { return len(h) }
func (h callHeap) Less(i, j int) bool { return h[i].due < h[j].due }
func (h callHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *callHeap) Push(call any)     { *h = append(*h, call.(*sharingCall)) }

func (h *callHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
