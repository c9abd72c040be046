package poolnats

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/jsapi"
)

// The two sides of a leaf node's link can each have a JetStream of their own, and the link carries all
// subjects but those of its API. Two queues with the same names would store each other's tasks, and
// acknowledge each other's by number. So a queue that is made in a domain gets names with that domain,
// which holds even if the link is down at the time. Where names are the same anyway, Open refuses.

// findNames returns the names of the queue as it was made, or those for a new one.
func findNames(ctx context.Context, js jetstream.JetStream, name string) (found names, exists bool, err error) {
	plain := names(name)
	for _, streamName := range []string{plain.taskStream(), plain.deadStream()} {
		stream, err := retryLookup(ctx, func() (jetstream.Stream, error) { return findStream(ctx, js, streamName) })
		if err == nil {
			return namesIn(stream.CachedInfo().Config, name), true, nil
		}
		if !errors.Is(err, jetstream.ErrStreamNotFound) {
			return "", false, fmt.Errorf("stream %s: %w", streamName, err)
		}
	}
	return namesInDomain(name, findDomain(ctx, js)), false, nil
}

// namesIn reads the names from a stream's subjects, so that a queue outlives a change of its domain.
func namesIn(stream jetstream.StreamConfig, name string) names {
	for _, subject := range stream.Subjects {
		tokens := strings.Split(subject, ".")
		if len(tokens) >= 3 && tokens[0] == "poolgen" && strings.HasPrefix(tokens[2], name+"@") {
			return names(tokens[2])
		}
	}
	return names(name)
}

func namesInDomain(name, domain string) names {
	if domain == "" {
		return names(name)
	}
	if !validName.MatchString(domain) { // it goes into file names and subject transforms
		domain = keyToken(domain)
	}
	return names(name + "@" + domain)
}

// findDomain returns the domain in which js makes streams. It asks only if the connection does not
// tell, since that takes one more permission. Without an answer, it returns none.
func findDomain(ctx context.Context, js jetstream.JetStream) string {
	hasJetStream, _ := js.Conn().ConnectedServerJetStream()
	options := js.Options()
	usesConnectedServer := hasJetStream && options.APIPrefix == ""
	if options.Domain != "" || usesConnectedServer {
		return configuredDomain(js)
	}
	ctx, cancel := context.WithTimeout(ctx, jsapi.CallTimeout)
	defer cancel()
	account, err := js.AccountInfo(ctx)
	if err != nil {
		return ""
	}
	return account.Domain
}

func configuredDomain(js jetstream.JetStream) string {
	return cmp.Or(js.Options().Domain, js.Conn().ConnectedDomain())
}

// checkNamesAreUnique refuses a queue whose names another JetStream has too. It looks for
// the subject of dead letters, which is the same with and without Config.Key.
func (q *Queue[T]) checkNamesAreUnique(ctx context.Context, exists bool) error {
	own := 0 // how many of the streams that store the subject are this queue's
	if exists {
		// Proving that there is no second queue takes all of probeTime, so only a queue at risk is checked.
		madeWithoutItsDomain := configuredDomain(q.js) != "" && q.names == names(q.config.Name)
		if !madeWithoutItsDomain {
			return nil
		}
		own = 1
	}
	streams, err := countStreams(ctx, q.js.Conn(), q.deadSubject(), own+1)
	if err != nil || streams <= own {
		return err
	}
	if !exists {
		_, err := findStream(ctx, q.js, q.deadStream())
		if !errors.Is(err, jetstream.ErrStreamNotFound) {
			return err // nil if the answer came from this queue, which another process has just made
		}
	}
	return fmt.Errorf("another stream stores %s too, as a queue of this name across a leaf node's link does, and two such queues "+
		"would delete each other's tasks; use another Config.Name, or make one of them anew in a JetStream domain of its own", q.deadSubject())
}

// probeTime is how long countStreams waits for answers.
const probeTime = 500 * time.Millisecond

// countStreams returns how many streams store a subject, up to most. It sends a message that
// each of them refuses.
func countStreams(ctx context.Context, conn *nats.Conn, subject string, most int) (int, error) {
	answers, err := conn.SubscribeSync(conn.NewInbox())
	if err != nil {
		return 0, err
	}
	defer func() { _ = answers.Unsubscribe() }()
	probe := nats.NewMsg(subject)
	probe.Reply = answers.Subject
	probe.Header.Set(jetstream.ExpectedStreamHeader, "no.stream") // no stream's name has a dot
	if err := conn.PublishMsg(probe); err != nil {
		return 0, err
	}

	waitCtx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	streams := 0
	for streams < most {
		answer, err := answers.NextMsgWithContext(waitCtx)
		if err != nil { // nobody listens, or nobody else has answered
			break
		}
		var refusal struct{ Error jetstream.APIError }
		err = json.Unmarshal(answer.Data, &refusal)
		if err == nil && refusal.Error.ErrorCode == jsapi.WrongStream {
			streams++
		}
	}
	return streams, ctx.Err()
}
