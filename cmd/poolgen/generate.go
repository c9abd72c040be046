package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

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
	if err := write(changes); err != nil {
		return err
	}
	if r.verbose {
		list(changes, "wrote", "wrote", "removed")
	}
	return nil
}

// write applies changes. An interrupt waits the moment that this takes, so it leaves neither
// staged files nor half of the output.
func write(changes []gen.Change) error {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := gen.Write(changes)
	signal.Stop(interrupts)
	if err == nil && len(interrupts) > 0 {
		return errors.New("interrupted, after all the files were written")
	}
	return err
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
