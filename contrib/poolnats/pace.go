package poolnats

import "time"

// paceWindow should be longer than a trip to the server, and too short to notice as a wait.
const paceWindow = 50 * time.Millisecond

// pace counts events in the current window and the one before it.
type pace struct {
	start             time.Time
	current, previous int
}

func (p *pace) count(now time.Time) {
	p.advance(now)
	p.current++
}

// recent returns about how many events a window has lately had.
func (p *pace) recent(now time.Time) int {
	p.advance(now)
	return max(p.current, p.previous)
}

func (p *pace) advance(now time.Time) {
	if elapsed := now.Sub(p.start); elapsed >= 2*paceWindow {
		*p = pace{start: now}
	} else if elapsed >= paceWindow {
		*p = pace{start: p.start.Add(paceWindow), previous: p.current}
	}
}
