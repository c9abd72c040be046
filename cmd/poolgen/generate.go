package main

import (
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/poolgen/poolgen/gen"
)

func generate(args []string) error {
	flags := flag.NewFlagSet("generate", flag.ContinueOnError)
	flags.SetOutput(io.Discard) // main prints the error, and help describes the flags
	tags := flags.String("tags", "", "")
	verbose := flags.Bool("v", false, "")
	if err := flags.Parse(args); err != nil {
		return fmt.Errorf("%w; see poolgen help", err)
	}
	paths := flags.Args()
	if len(paths) == 0 {
		paths = []string{"."}
	}

	changes, diags, err := gen.Plan(paths, *tags)
	for _, d := range diags {
		fmt.Fprintln(os.Stderr, d)
	}
	if err != nil {
		return err
	}
	if diags.HasErrors() {
		return errReported
	}
	if err := gen.Write(changes); err != nil {
		return err
	}
	if *verbose {
		for _, change := range changes {
			if change.New == nil {
				fmt.Println("removed", change.Path)
			} else {
				fmt.Println("wrote", change.Path)
			}
		}
	}
	return nil
}
