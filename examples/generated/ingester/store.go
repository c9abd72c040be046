package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

const maxAnswer = 1 << 20

type ingester struct {
	sink   string
	client *http.Client

	notStored     atomic.Int64
	aside, report *log.Logger
}

// receipt is what the sink says of one record.
type receipt struct {
	Status int    `json:"status"`
	Error  string `json:"error,omitempty"`
}

func newIngester(sink string, transport http.RoundTripper, aside, report *log.Logger) *ingester {
	return &ingester{sink: sink, aside: aside, report: report, client: &http.Client{
		Transport: transport,
		// Most redirects turn a POST into a GET, whose success would pass for that of the records.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// store posts one batch. A pools.BatchErrors gives each record its own fate, and any other error
// is that of them all.
func (in *ingester) store(ctx context.Context, batch []record) error {
	err := in.post(ctx, batch)
	if err != nil {
		in.report.Printf("attempt %d at a batch of %d: %v", pools.Attempt(ctx), len(batch), err)
	}
	return err // not wrapped, or a BatchErrors would fail the whole batch
}

func (in *ingester) post(ctx context.Context, batch []record) error {
	var body bytes.Buffer
	for _, r := range batch {
		body.WriteString(r.text)
		body.WriteByte('\n')
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, in.sink, &body)
	if err != nil {
		return pools.Permanent(err)
	}
	request.Header.Set("Content-Type", "application/x-ndjson")
	response, err := in.client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	switch status := response.StatusCode; status {
	case http.StatusNoContent:
		return nil
	case http.StatusOK:
		return readReceipts(response.Body, len(batch))
	default:
		return failure(status, http.StatusText(status))
	}
}

func readReceipts(answer io.Reader, want int) error {
	var receipts []receipt
	if err := json.NewDecoder(io.LimitReader(answer, maxAnswer)).Decode(&receipts); err != nil {
		return fmt.Errorf("reading the sink's answer: %w", err)
	}
	if len(receipts) != want {
		return fmt.Errorf("the sink answered for %d of %d records", len(receipts), want)
	}
	errs, failed := make(pools.BatchErrors, want), false
	for i, r := range receipts {
		if r.Status/100 != 2 {
			errs[i], failed = failure(r.Status, r.Error), true
		}
	}
	if !failed {
		return nil
	}
	return errs
}

// failure returns an error that the pool retries only if the status may pass.
func failure(status int, reason string) error {
	err := fmt.Errorf("status %d %q", status, reason)
	switch status {
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return err
	}
	return pools.Permanent(err)
}

func ignoreRetry(record, error, time.Duration) {}

// setAside gets each record that will not be stored, once.
func (in *ingester) setAside(r record, reason error) {
	if err := in.aside.Output(0, r.text); err != nil {
		reason = fmt.Errorf("%w, and could not be set aside: %w", reason, err)
	}
	in.refuse(r.line, reason)
}

func (in *ingester) refuse(line int, reason error) {
	in.notStored.Add(1)
	in.report.Printf("line %d: %v", line, reason)
}
