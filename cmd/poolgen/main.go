package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"

	// Generated code imports the runtime. Importing it here too makes
	// "go mod vendor" copy it along with the tool, before any pool exists.
	_ "github.com/poolgen/poolgen/runtime/poolimpl"
	_ "github.com/poolgen/poolgen/runtime/poolimpl/bulkcall"
	_ "github.com/poolgen/poolgen/runtime/poolimpl/flowpool"
	_ "github.com/poolgen/poolgen/runtime/poolimpl/forkjoin"
	_ "github.com/poolgen/poolgen/runtime/poolimpl/inspection"
	_ "github.com/poolgen/poolgen/runtime/poolimpl/keyedqueue"
	_ "github.com/poolgen/poolgen/runtime/poolimpl/priorityqueue"
	_ "github.com/poolgen/poolgen/runtime/poolimpl/schedule"
	_ "github.com/poolgen/poolgen/runtime/poolimpl/stopwatch"
	_ "github.com/poolgen/poolgen/runtime/poolimpl/workerstate"
	_ "github.com/poolgen/poolgen/runtime/pools"
)

const (
	exitDrift   = 1
	exitFailure = 2
)

// These fail a command that has already printed why.
var (
	errDrift    = errors.New("drift")
	errReported = errors.New("reported")
)

var commands = map[string]func(args []string) error{
	"generate": generate,
	"check":    check,
	"init":     initialise,
	"schema":   schema,
	"version":  version,
	"help":     help,

	// Most programs take these, so people try them first.
	"-version":  version,
	"--version": version,
}

func main() {
	command, args := generate, os.Args[1:]
	if len(args) > 0 && commands[args[0]] != nil {
		command, args = commands[args[0]], args[1:]
	}
	err := command(args)
	if errors.Is(err, flag.ErrHelp) {
		err = help(nil)
	}
	if err == nil {
		return
	}
	if errors.Is(err, errDrift) {
		os.Exit(exitDrift)
	}
	if !errors.Is(err, errReported) {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			fmt.Fprintln(os.Stderr, "poolgen:", line)
		}
	}
	os.Exit(exitFailure)
}
