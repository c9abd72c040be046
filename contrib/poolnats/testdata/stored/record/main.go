// Command record fills queues on an embedded server, and prints all that the server then has.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats"
)

// Job is the task.
type Job struct {
	ID  int
	Key string `json:",omitempty"`
}

type recording struct {
	Time    time.Time
	Streams []stream
}

type stream struct {
	Config    jetstream.StreamConfig
	Consumers []consumer
	Messages  []message
}

type consumer struct {
	Config     jetstream.ConsumerConfig
	Deliveries uint64 // of the one message that is not acknowledged, which is its first
}

type message struct {
	Sequence uint64
	Time     time.Time
	Subject  string
	Header   nats.Header
	Data     string
}

var ctx = context.Background()

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[V any](value V, err error) V {
	check(err)
	return value
}

func main() {
	dir := must(os.MkdirTemp("", "record"))
	defer os.RemoveAll(dir)
	s := must(server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: dir}))
	s.Start()
	defer s.Shutdown()
	s.ReadyForConnections(time.Minute)
	connect := func() jetstream.JetStream { return must(jetstream.New(must(nats.Connect(s.ClientURL())))) }

	fill(connect)
	js := connect()
	all := recording{Time: time.Now()}
	for name := range js.StreamNames(ctx).Name() {
		all.Streams = append(all.Streams, read(must(js.Stream(ctx, name))))
	}
	out := json.NewEncoder(os.Stdout)
	out.SetIndent("", " ")
	out.SetEscapeHTML(false)
	check(out.Encode(all))
}

func open(js jetstream.JetStream, config poolnats.Config[Job]) *poolnats.Queue[Job] {
	config.AckWait, config.Attempts, config.Backoff, config.InFlight = time.Second, 2, time.Millisecond, 1
	return must(poolnats.Open(ctx, js, config))
}

// bury makes task a dead letter.
func bury(js jetstream.JetStream, config poolnats.Config[Job], task Job) {
	queue := open(js, config)
	check(queue.PublishWithID(ctx, "order 1", task))
	pool := must(NewWorkPool(func(context.Context, Job) error { return errors.New("out of stock") }))
	brief, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	check(queue.Consume(brief, pool))
}

// dieInTask starts the first task, and closes the connection while that runs.
func dieInTask(js jetstream.JetStream, config poolnats.Config[Job]) {
	started := make(chan struct{})
	pool := must(NewWorkPool(func(context.Context, Job) error {
		close(started)
		select {}
	}))
	go open(js, config).Consume(ctx, pool)
	<-started
	js.Conn().Close()
	time.Sleep(2 * time.Second) // the task's ack wait and the pins expire
}

func read(s jetstream.Stream) stream {
	info := s.CachedInfo()
	recorded := stream{Config: info.Config}
	for seq := info.State.FirstSeq; seq <= info.State.LastSeq; seq++ {
		msg, err := s.GetMsg(ctx, seq)
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			continue
		}
		check(err)
		recorded.Messages = append(recorded.Messages, message{msg.Sequence, msg.Time, msg.Subject, msg.Header, string(msg.Data)})
	}
	for c := range s.ListConsumers(ctx).Info() {
		recorded.Consumers = append(recorded.Consumers, consumer{c.Config, deliveries(s, c)})
	}
	return recorded
}

// deliveries fetches the message once more, since nothing else tells its count.
func deliveries(s jetstream.Stream, c *jetstream.ConsumerInfo) uint64 {
	if c.NumAckPending == 0 {
		return 0
	}
	var options []jetstream.FetchOpt
	for _, group := range c.Config.PriorityGroups {
		options = append(options, jetstream.FetchPriorityGroup(group))
	}
	msg := must(must(s.Consumer(ctx, c.Name)).Next(options...))
	return must(msg.Metadata()).NumDelivered - 1
}
