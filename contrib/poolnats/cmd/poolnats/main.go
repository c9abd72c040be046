package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strconv"

	_ "github.com/poolgen/poolgen/contrib/poolnats" // sets admin.Attach
	"github.com/poolgen/poolgen/contrib/poolnats/internal/admin"
)

const usage = `usage: poolnats [flags] COMMAND QUEUE [SEQ...]

  stats QUEUE           count the tasks that are waiting, in flight, delayed and dead
  dead QUEUE            list the dead letters, oldest first
  replay QUEUE SEQ...   queue these dead letters afresh, and delete them
  delete QUEUE SEQ...   delete these dead letters

  -json                 print one JSON object on each line

The server and the credentials are given as for the nats tool. A flag overrides its variable,
and both override the context.

  -s, -server URLS      NATS_URL       default nats://127.0.0.1:4222
  -user NAME            NATS_USER      a token, if there is no password
  -password TEXT        NATS_PASSWORD
  -token TEXT           NATS_TOKEN
  -creds FILE           NATS_CREDS
  -nkey FILE            NATS_NKEY
  -tlscert FILE         NATS_CERT
  -tlskey FILE          NATS_KEY
  -tlsca FILE           NATS_CA
  -tlsfirst
  -timeout DURATION     NATS_TIMEOUT   for each request, default 5s
  -js-domain DOMAIN
  -js-api-prefix PREFIX
  -inbox-prefix PREFIX
  -context NAME         NATS_CONTEXT   default the one that the nats tool has selected
  -no-context

The exit status is 0 on success, 1 if anything failed, and 2 for a mistake in the usage.
`

const (
	exitFailure = 1
	exitUsage   = 2
)

func main() { os.Exit(run(context.Background(), os.Args[1:], os.Getenv, os.Stdout, os.Stderr)) }

// invocation is a command line that has been checked.
type invocation struct {
	command, queue string
	seqs           []uint64
	json           bool
	connection     connection
}

func run(ctx context.Context, args []string, getenv func(string) string, stdout, stderr io.Writer) (status int) {
	inv, err := parse(args, getenv)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprint(stdout, usage)
		return 0
	}
	if err != nil {
		printError(stderr, err)
		fmt.Fprintln(stderr, `Run "poolnats -h" for the usage.`)
		return exitUsage
	}
	for _, err := range inv.execute(ctx, printer{out: stdout, json: inv.json}) {
		if err != nil {
			printError(stderr, err)
			status = exitFailure
		}
	}
	return status
}

func parse(args []string, getenv func(string) string) (*invocation, error) {
	inv := new(invocation)
	flags := flag.NewFlagSet("poolnats", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.BoolVar(&inv.json, "json", false, "")
	if err := inv.connection.register(flags, getenv); err != nil {
		return nil, err
	}
	// As for the nats tool, flags may come anywhere.
	var words []string
	for {
		if err := flags.Parse(args); err != nil {
			return nil, err
		}
		if flags.NArg() == 0 {
			break
		}
		words = append(words, flags.Arg(0))
		args = flags.Args()[1:]
	}
	if inv.connection.timeout <= 0 {
		return nil, errors.New("the timeout must be positive")
	}

	if len(words) == 0 {
		return nil, errors.New("a command is missing: stats, dead, replay or delete")
	}
	inv.command = words[0]
	switch inv.command {
	case "help":
		return nil, flag.ErrHelp
	case "stats", "dead":
		if len(words) != 2 {
			return nil, fmt.Errorf("%s takes the name of one queue", inv.command)
		}
	case "replay", "delete":
		if len(words) < 3 {
			return nil, fmt.Errorf("%s takes the name of a queue, and the numbers of dead letters", inv.command)
		}
	default:
		return nil, fmt.Errorf("%q is not a command: stats, dead, replay or delete", inv.command)
	}
	inv.queue = words[1]
	for _, word := range words[2:] {
		seq, err := strconv.ParseUint(word, 10, 64)
		if err != nil || seq == 0 {
			return nil, fmt.Errorf("%q is not the number of a dead letter", word)
		}
		inv.seqs = append(inv.seqs, seq)
	}
	return inv, nil
}

// execute returns the outcome of each thing that it tried.
func (inv *invocation) execute(ctx context.Context, out printer) []error {
	js, err := inv.connection.open()
	if err != nil {
		return []error{err}
	}
	defer js.Conn().Close()
	queue, err := admin.Attach(ctx, js, inv.queue)
	if err != nil {
		return []error{withDenial(js.Conn(), err)}
	}

	var errs []error
	switch inv.command {
	case "stats":
		errs = []error{showStats(ctx, queue, out)}
	case "dead":
		errs = []error{showLetters(ctx, queue, out)}
	case "replay":
		errs = changeLetters(ctx, inv.seqs, queue.Replay, "replayed", out)
	case "delete":
		errs = changeLetters(ctx, inv.seqs, queue.Delete, "deleted", out)
	}
	for i, err := range errs {
		errs[i] = withDenial(js.Conn(), err)
	}
	return errs
}

func showStats(ctx context.Context, queue admin.Queue, out printer) error {
	stats, err := queue.Stats(ctx)
	if err != nil {
		return err
	}
	return out.stats(stats)
}

func showLetters(ctx context.Context, queue admin.Queue, out printer) error {
	for letter, err := range queue.DeadLetters(ctx) {
		if err != nil {
			return err
		}
		if err := out.letter(letter); err != nil {
			return err
		}
	}
	return nil
}

// changeLetters goes on after a letter that fails, so that a command that was cut off can be repeated.
func changeLetters(ctx context.Context, seqs []uint64, change func(context.Context, uint64) error, result string, out printer) []error {
	var errs []error
	for _, seq := range seqs {
		err := change(ctx, seq)
		if err == nil {
			err = out.changed(seq, result)
		}
		errs = append(errs, err)
	}
	return errs
}
