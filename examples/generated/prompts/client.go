package main

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

var errTooManyRequests = errors.New("429 Too Many Requests")

// reply is the body of the API's 200.
type reply struct {
	Answer string `json:"answer"`
	Tokens int    `json:"tokens"`
}

type client struct {
	url  string
	http *http.Client
	log  *slog.Logger
}

// ask makes one request. It never waits or tries again: it tells the pool what happened, and the pool decides.
func (c *client) ask(ctx context.Context, p prompt) (string, error) {
	r, err := c.post(ctx, p.Text)
	// This corrects the estimate. A request that failed has used no tokens, so all of it is given back.
	pools.Spend(ctx, int64(r.Tokens-p.estimatedTokens()))
	return r.Answer, err
}

func (c *client) post(ctx context.Context, text string) (reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, strings.NewReader(text))
	if err != nil {
		return reply{}, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer func() { _ = response.Body.Close() }()

	switch response.StatusCode {
	case http.StatusOK:
		var r reply
		err := json.NewDecoder(response.Body).Decode(&r)
		return r, err
	case http.StatusTooManyRequests:
		return reply{}, pools.Throttled(errTooManyRequests, retryAfter(response.Header))
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		// Only these blame the prompt. Any other status, such as a 401, would fail the next one too.
		return reply{}, pools.Permanent(errors.New(response.Status))
	}
	return reply{}, errors.New(response.Status)
}

// retryAfter returns 0 unless the header has a number of seconds, which is how this API gives it.
func retryAfter(header http.Header) time.Duration {
	seconds, _ := strconv.ParseUint(header.Get("Retry-After"), 10, 32)
	return time.Duration(seconds) * time.Second
}

// retrying leaves 429s out of the log, since some are the price of finding the API's limit.
func (c *client) retrying(_ context.Context, p prompt, err error, delay time.Duration) {
	if !errors.Is(err, errTooManyRequests) {
		c.log.Warn("trying again", "line", p.line, "error", err, "delay", delay)
	}
}
