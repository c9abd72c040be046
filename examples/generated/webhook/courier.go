package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
)

// event is the pool's task, and the body of a delivery.
type event struct {
	Account string          `json:"account"`
	Data    json.RawMessage `json:"data"`
}

// courier delivers events to one URL.
type courier struct {
	url    string
	client *http.Client
	log    *slog.Logger
}

func newCourier(url string, log *slog.Logger) *courier {
	// Following a redirect could turn the POST into a GET, and lose the event with a 200.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &courier{url: url, client: &http.Client{CheckRedirect: stay}, log: log}
}

// deliver needs no lock to keep the order: the pool never runs two events of one account at once.
func (c *courier) deliver(ctx context.Context, e event) error {
	body, err := json.Marshal(e)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := c.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // The status alone decides.
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the receiver answered %s", response.Status)
	}
	return nil
}

// failed logs the whole event, so that it can be sent again.
func (c *courier) failed(e event, err error) {
	c.log.Error("delivery failed", "account", e.Account, "data", string(e.Data), "error", err)
}
