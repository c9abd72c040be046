package pools_test

import (
	"slices"
	"testing"

	"github.com/poolgen/poolgen/runtime/pools"
)

func TestStateString(t *testing.T) {
	for state, want := range map[pools.State]string{
		pools.Running:    "Running",
		pools.Shutdown:   "Shutdown",
		pools.Stop:       "Stop",
		pools.Tidying:    "Tidying",
		pools.Terminated: "Terminated",
		-1:               "State(-1)",
		5:                "State(5)",
	} {
		if got := state.String(); got != want {
			t.Errorf("State(%d).String() = %q, want %q", int(state), got, want)
		}
	}
}

// Generated code compares states with < and >=, and takes zero for Running.
func TestStatesCountUpFromZero(t *testing.T) {
	life := []pools.State{pools.Running, pools.Shutdown, pools.Stop, pools.Tidying, pools.Terminated}
	if want := []pools.State{0, 1, 2, 3, 4}; !slices.Equal(life, want) {
		t.Errorf("the states are %d, want %d", life, want)
	}
}
