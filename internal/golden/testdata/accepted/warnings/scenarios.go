// Package warnings has a spec that draws two warnings, and shows that both are true.
package warnings

import (
	"context"
	"fmt"

	"example.com/downstream/script"
)

var Scenarios = []script.Scenario{
	{Name: "an unbounded queue keeps the pool at core and refuses nothing", Run: func(s *script.Script) {
		pool, err := NewWorkPool(s.Logging())
		s.Must(err)
		// The pool is not watched, since the capacity in its Stats depends on the size of an int.
		for _, name := range []string{"a", "b", "c", "d"} {
			task := s.Task(name)
			s.Do("Execute "+name, func() string { return script.Err(pool.Execute(context.Background(), task)) })
		}
		s.Do("Stats", func() string {
			stats := pool.Stats()
			return fmt.Sprintf("workers=%d queued=%d rejected=%d", stats.Workers, stats.Queued, stats.Rejected)
		})
		s.Finish("a", "b", "c", "d")
		s.Do("Close", func() string { return script.Err(pool.Close()) })
	}},
}
