package main

import (
	"fmt"
	"strings"

	"github.com/poolgen/poolgen/gen"
	"github.com/poolgen/poolgen/internal/gomod"
)

func initialise(args []string) error {
	names, err := operands(args, 1, "init [NAME]")
	if err != nil {
		return err
	}
	name := "Work"
	if len(names) > 0 {
		name = names[0]
	}
	setup, err := gomod.Current()
	if err != nil {
		return err
	}
	files, err := gen.Starter(name, setup.Command())
	if err != nil {
		return err
	}
	if err := write(files); err != nil {
		return err
	}
	list(files, "wrote", "wrote", "removed")
	steps := append(setup.MissingSteps(), "go generate")
	fmt.Printf("Next, run:\n\t%s\n", strings.Join(steps, "\n\t"))
	return nil
}
