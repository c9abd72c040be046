package main

import (
	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats"
)

func fill(connect func() jetstream.JetStream) {
	js, config := connect(), poolnats.Config[Job]{Name: "jobs"}
	bury(js, config, Job{ID: 1, Key: "é"})
	queue := open(js, config)
	check(queue.Publish(ctx, Job{ID: 2}))
	dieInTask(connect(), config)
	check(queue.PublishWithID(ctx, "order 3", Job{ID: 3}))
	check(queue.Publish(ctx, Job{ID: 4}))
}
