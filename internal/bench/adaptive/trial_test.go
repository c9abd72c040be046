//go:build withpools

package adaptive

import (
	"math"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

const (
	meanWork    = 100 * time.Millisecond
	trialLength = 10 * time.Minute
)

// A model describes the backend, the tasks and the clients.
type model struct {
	newBackend func(capacity int) backend
	capacity   int           // 0 for one that varies with the seed
	halves     bool          // a backend that queues has half its capacity for the middle third
	sigma      float64       // of the logarithm of the work, which is log-normal
	clients    int           // how many share the backend
	target     time.Duration // for the mean run time, or 0 for none
	length     time.Duration
}

// capacityAt returns the backend's capacity at that time. Unless the model sets it, the seeds take every
// capacity from 30 to 50 in turn, with both extremes among the first eight.
func (m model) capacityAt(elapsed time.Duration, seed int) int {
	capacity := m.capacity
	if capacity == 0 {
		capacity = 30 + seed*10%21
	}
	if m.halves && m.length/3 <= elapsed && elapsed < 2*m.length/3 {
		return capacity / 2
	}
	return capacity
}

// figures compare a contender with the best fixed size.
type figures struct {
	successes float64 // as a share of those of the best fixed size
	runTime   float64 // the mean of the successes, as a multiple of that of the best fixed size
	refused   float64 // as a share of the contender's own runs
}

// A moment is the state of a trial at the start of one second.
type moment struct {
	capacity int
	limit    int // of the first client
}

// A meter draws the work of each call to a backend, and counts the calls that have ended.
type meter struct {
	backend backend
	sigma   float64

	mu                  sync.Mutex
	random              *rand.Rand
	successes, refusals int
	successTime         time.Duration
}

func (m *meter) call() bool {
	began := time.Now()
	served := m.backend.serve(m.drawWork())
	m.mu.Lock()
	defer m.mu.Unlock()
	if served {
		m.successes++
		m.successTime += time.Since(began)
	} else {
		m.refusals++
	}
	return served
}

func (m *meter) drawWork() time.Duration {
	m.mu.Lock()
	defer m.mu.Unlock()
	factor := math.Exp(m.sigma*m.random.NormFloat64() - m.sigma*m.sigma/2)
	return time.Duration(factor * float64(meanWork))
}

// figures compares the calls so far with those of the best fixed size, which is the least that keeps
// the backend full: its largest capacity. At that size the backend completes its capacity divided by the
// mean work. TestBestFixedSize tries that with real pools.
func (m *meter) figures(seconds []moment) figures {
	bestSize, bestSuccesses := 0, 0.0
	for _, second := range seconds {
		bestSize = max(bestSize, second.capacity)
		bestSuccesses += float64(second.capacity) / meanWork.Seconds()
	}
	bestRunTime := float64(bestSize*len(seconds)) / bestSuccesses

	m.mu.Lock()
	defer m.mu.Unlock()
	return figures{
		successes: float64(m.successes) / bestSuccesses,
		runTime:   m.successTime.Seconds() / float64(m.successes) / bestRunTime,
		refused:   float64(m.refusals) / float64(m.successes+m.refusals),
	}
}

// runTrial runs the model from a cold start, on fake time.
func runTrial(t *testing.T, m model, start contender, seed int) (got figures, seconds []moment) {
	synctest.Test(t, func(t *testing.T) {
		meter := &meter{
			backend: m.newBackend(m.capacityAt(0, seed)),
			sigma:   m.sigma,
			random:  rand.New(rand.NewPCG(uint64(seed), 1)),
		}
		var clients []client
		for range m.clients {
			clients = append(clients, start(t, m.target, meter.call))
		}
		for elapsed := time.Duration(0); elapsed < m.length; elapsed += time.Second {
			capacity := m.capacityAt(elapsed, seed)
			if m.halves {
				meter.backend.(*queueingBackend).setCapacity(capacity)
			}
			seconds = append(seconds, moment{capacity, clients[0].limit()})
			time.Sleep(time.Second)
		}
		got = meter.figures(seconds)

		var stopping sync.WaitGroup
		for _, c := range clients {
			stopping.Go(c.stop)
		}
		stopping.Wait()
	})
	return got, seconds
}
