package main

import (
	"context"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats"
)

func fill(connect func() jetstream.JetStream) {
	plain := poolnats.Config[Job]{Name: "jobs"}
	keyed := poolnats.Config[Job]{Name: "keyed", Partitions: 2, Key: func(j Job) string { return j.Key }}
	// With two attempts, the fifth delivery is the first that runs on trial.
	fillQueue(connect, plain, 5)
	fillQueue(connect, keyed, 1)
}

func fillQueue(connect func() jetstream.JetStream, config poolnats.Config[Job], deaths int) {
	config.Inject = func(_ context.Context, header nats.Header) { header.Set("traceparent", "trace") }
	js := connect()
	bury(js, config, Job{ID: 1, Key: "é"})
	queue := open(js, config)
	check(queue.Publish(ctx, Job{ID: 2, Key: "a"}))
	for range deaths {
		dieInTask(connect(), config)
	}
	check(queue.PublishWithID(ctx, "order 3", Job{ID: 3, Key: "a"}))
	check(queue.Publish(ctx, Job{ID: 4, Key: "b"}))
	check(queue.PublishAt(ctx, Job{ID: 5, Key: "a"}, time.Now().AddDate(1, 0, 0)))
	check(queue.PublishAt(ctx, Job{ID: 6, Key: "a"}, time.Now().Add(time.Hour)))
}
