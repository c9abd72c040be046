// Package forkjoin has tasks that fork as their names say: "r+a+b" forks a and b, runs
// as r, and then joins both. A name that begins with "io" runs inside Block.
package forkjoin

import (
	"strings"

	"example.com/downstream/script"
)

// leaves has the tasks that a scenario's roots are made of.
var leaves map[string]script.Task

func walk(s *TreeScope, task script.Task) (result string, err error) {
	names := strings.Split(task.Name, "+")
	var forks []TreeFork
	for _, name := range names[1:] {
		forks = append(forks, s.Fork(leaves[name]))
	}
	run := func() { result, err = leaves[names[0]].Run(s.Context()) }
	if strings.HasPrefix(names[0], "io") {
		s.Block(run)
	} else {
		run()
	}
	for i := 0; err == nil && i < len(forks); i++ {
		var part string
		part, err = forks[i].Join()
		result += part
	}
	return result, err
}
