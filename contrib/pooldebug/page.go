package pooldebug

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"sync"

	"github.com/poolgen/poolgen/runtime/pools"
)

// Pool is any generated pool. A wrapper that embeds one will do too, and keeps its lists of tasks.
type Pool interface {
	Name() string
	Stats() pools.Stats
}

// Page is an [net/http.Handler] that shows pools. Make one with [New]. Its methods are safe for concurrent use.
type Page struct {
	samplers sync.WaitGroup

	mu       sync.Mutex // never held during a call of a pool, or a write to a client
	closed   bool
	monitors map[string]*monitor // by id
}

// New returns a page of the given pools, and starts to sample them. The caller must call [Page.Close].
func New(pools ...Pool) *Page {
	p := &Page{monitors: make(map[string]*monitor)}
	p.Add(pools...)
	return p
}

// Add puts pools on the page, and starts to sample them. It skips those that are there already, and does
// nothing after Close. A pool stays, even once it has terminated, until it is removed.
func (p *Page) Add(pools ...Pool) {
	for _, pool := range pools {
		p.start(newMonitor(pool))
	}
}

func (p *Page) start(m *monitor) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed || p.findLocked(m.pool) != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	m.cancel = cancel
	m.id = p.freeIDLocked(m.name)
	p.monitors[m.id] = m
	p.samplers.Go(func() { m.sampleUntilDone(ctx) })
}

// Remove takes pools off the page, and returns once they are no longer sampled. It skips those that
// are not there. Pools are compared with ==, so add a wrapper by pointer if its type does not allow that.
func (p *Page) Remove(pools ...Pool) {
	for _, pool := range pools {
		if m := p.take(pool); m != nil {
			m.cancel()
			<-m.done
		}
	}
}

// take removes and returns the monitor of pool, or nil if there is none.
func (p *Page) take(pool Pool) *monitor {
	p.mu.Lock()
	defer p.mu.Unlock()
	m := p.findLocked(pool)
	if m != nil {
		delete(p.monitors, m.id)
	}
	return m
}

// Close removes all pools, without closing them, and returns once the page has no goroutine left.
// Later requests get the status 503. It may be called more than once.
func (p *Page) Close() {
	p.mu.Lock()
	p.closed = true
	for _, m := range p.monitors {
		m.cancel()
	}
	clear(p.monitors)
	p.mu.Unlock()
	p.samplers.Wait()
}

func (p *Page) findLocked(pool Pool) *monitor {
	if !reflect.ValueOf(pool).Comparable() {
		return nil // since == would panic
	}
	for _, m := range p.monitors {
		if m.pool == pool {
			return m
		}
	}
	return nil
}

func (p *Page) freeIDLocked(name string) string {
	base := cmp.Or(name, "unnamed")
	id := base
	for n := 2; p.monitors[id] != nil; n++ {
		id = base + "-" + strconv.Itoa(n)
	}
	return id
}

func (p *Page) isClosed() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.closed
}

func (p *Page) monitorByID(id string) *monitor {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.monitors[id]
}

func (p *Page) allMonitors() []*monitor {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Values(p.monitors))
}
