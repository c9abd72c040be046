package main

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"strconv"
	"time"

	"github.com/poolgen/poolgen/contrib/poolnats"
)

// invoice crosses the network as JSON, so its fields are exported.
type invoice struct {
	Number int
	To     string
}

// send stands in for real work.
func send(ctx context.Context, inv invoice) error {
	if inv.To == "" {
		return errors.New("the invoice has no address")
	}
	if inv.Number == 0 {
		slog.Info("sending the delayed reminder", "to", inv.To)
	}
	select {
	case <-time.After(time.Duration(inv.Number%10) * 20 * time.Millisecond):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// issueInvoices publishes an invoice at each interval until ctx ends. One in 500 has no address,
// and so ends as a dead letter.
func issueInvoices(ctx context.Context, queue *poolnats.Queue[invoice], interval time.Duration, log *slog.Logger) {
	reminder := invoice{To: "reminder@example.com"}
	if err := queue.PublishAt(ctx, reminder, time.Now().Add(3*time.Second)); err != nil {
		log.Warn("cannot publish the delayed invoice", "error", err)
	}
	series := rand.Text()
	number := 1
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
		inv := invoice{Number: number, To: "customer" + strconv.Itoa(number%50) + "@example.com"}
		if number%500 == 10 {
			inv.To = ""
		}
		// With an id, it is safe to repeat a call that may have got through.
		id := series + "-" + strconv.Itoa(number)
		err := queue.PublishWithID(ctx, id, inv)
		if err == nil {
			number++
		} else if ctx.Err() == nil {
			log.Warn("cannot publish", "error", err)
		}
	}
}

// replayLetters gives the first dead letter another chance, as an operator would after a repair.
func replayLetters(ctx context.Context, queue *poolnats.Queue[invoice], log *slog.Logger) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
		for letter, err := range queue.DeadLetters(ctx) {
			if err != nil {
				continue
			}
			if err := queue.Replay(ctx, letter.Seq); err != nil {
				continue
			}
			log.Info("replayed a dead letter", "invoice", letter.Task.Number, "error", letter.Error)
			return
		}
	}
}
