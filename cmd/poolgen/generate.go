package main

import (
	"fmt"

	"github.com/poolgen/poolgen/gen"
)

func generate(args []string) error {
	r, err := parseRequest(args)
	if err != nil {
		return err
	}
	changes, err := r.plan()
	if err != nil {
		return err
	}
	if err := gen.Write(changes); err != nil {
		return err
	}
	if r.verbose {
		list(changes, "wrote", "wrote", "removed")
	}
	return nil
}

// list prints the path of each change, after the word for its kind.
func list(changes []gen.Change, created, replaced, removed string) {
	for _, change := range changes {
		switch {
		case change.New == nil:
			fmt.Println(removed, change.Path)
		case change.Old == nil:
			fmt.Println(created, change.Path)
		default:
			fmt.Println(replaced, change.Path)
		}
	}
}
