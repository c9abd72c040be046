package pooldebug

import "github.com/poolgen/poolgen/runtime/pools"

// kind names a sort of trouble in JSON, for programs.
type kind string

const (
	kindStuck     kind = "stuck"
	kindPaused    kind = "paused"
	kindBreaker   kind = "breaker"
	kindFailing   kind = "failing"
	kindShedding  kind = "shedding"
	kindRetrying  kind = "retrying"
	kindGrowing   kind = "growing"
	kindSaturated kind = "saturated"
	kindCore      kind = "core"
	kindRate      kind = "rate"
)

type diagnosis struct {
	Kind   kind   `json:"kind"`
	Title  string `json:"title"`
	Detail string `json:"detail"` // what is observed
	Remedy string `json:"remedy"`
}

// rule returns the trouble that a pool's latest samples show, or nil. It depends on nothing else.
type rule func(window) *diagnosis

// rules are in the order of their diagnoses on the page: what stops work, what loses it, and what delays it.
var rules = [...]rule{stuck, leftPaused, breakerOpen, failing, shedding, retrying, growing, saturated, stayingAtCore, heldBack}

// troubleSeconds is how far back most rules look. A shorter backlog is a burst, which is what a queue is for.
const troubleSeconds = 15

func diagnose(w window) []diagnosis {
	found := []diagnosis{}
	if w.latest().State == pools.Terminated {
		return found
	}
	for _, check := range rules {
		if d := check(w); d != nil {
			found = append(found, *d)
		}
	}
	return found
}
