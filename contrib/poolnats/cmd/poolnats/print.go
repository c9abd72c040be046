package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/nats-io/nats.go"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/admin"
)

// printer writes results. Whoever can publish a task chooses what is in a dead letter, so only
// printable characters of it may reach the terminal.
type printer struct {
	out  io.Writer
	json bool
}

func (p printer) stats(s admin.Stats) error {
	if p.json {
		return writeJSON(p.out, s)
	}
	_, err := fmt.Fprintf(p.out, "waiting    %d\nin flight  %d\ndelayed    %d\ndead       %d\n", s.Waiting, s.InFlight, s.Delayed, s.Dead)
	return err
}

type jsonLetter struct {
	Seq        uint64      `json:"seq"`
	Time       time.Time   `json:"time"`
	Deliveries int         `json:"deliveries"`
	ID         string      `json:"id,omitempty"`
	Error      string      `json:"error"`
	Headers    nats.Header `json:"headers,omitempty"`
	Body       *string     `json:"body,omitempty"`
	BodyBase64 []byte      `json:"body_base64,omitempty"` // in place of a body that is not UTF-8
}

func (p printer) letter(l admin.DeadLetter) error {
	if p.json {
		letter := jsonLetter{Seq: l.Seq, Time: l.Time.UTC(), Deliveries: l.Deliveries, ID: l.ID, Error: l.Error, Headers: l.Header}
		if utf8.Valid(l.Body) {
			letter.Body = new(string(l.Body))
		} else {
			letter.BodyBase64 = l.Body
		}
		return writeJSON(p.out, letter)
	}

	var text strings.Builder
	fmt.Fprintf(&text, "%d  %s  deliveries %d\n", l.Seq, l.Time.UTC().Format(time.RFC3339), l.Deliveries)
	if l.ID != "" {
		fmt.Fprintf(&text, "  id      %s\n", escape(l.ID))
	}
	fmt.Fprintf(&text, "  error   %s\n", escape(l.Error))
	for _, name := range slices.Sorted(maps.Keys(l.Header)) {
		for _, value := range l.Header[name] {
			fmt.Fprintf(&text, "  header  %s: %s\n", escape(name), escape(value))
		}
	}
	fmt.Fprintf(&text, "  body    %s\n", escape(string(l.Body)))
	_, err := io.WriteString(p.out, text.String())
	return err
}

func (p printer) changed(seq uint64, result string) error {
	if p.json {
		return writeJSON(p.out, struct {
			Seq    uint64 `json:"seq"`
			Result string `json:"result"`
		}{seq, result})
	}
	_, err := fmt.Fprintln(p.out, result, seq)
	return err
}

func printError(stderr io.Writer, err error) {
	fmt.Fprintln(stderr, "poolnats:", escape(strings.TrimPrefix(err.Error(), "poolnats: ")))
}

// escape writes what is not printable as Go would. It leaves quotes and backslashes, so that a body
// of JSON can be read.
func escape(text string) string {
	var escaped strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if unicode.IsPrint(r) && r != utf8.RuneError {
			escaped.WriteRune(r)
		} else {
			quoted := strconv.Quote(text[:size])
			escaped.WriteString(quoted[1 : len(quoted)-1])
		}
		text = text[size:]
	}
	return escaped.String()
}

// writeJSON escapes what encoding/json leaves as it is: DEL, the C1 controls, and marks such as those
// that reverse the direction of text.
func writeJSON[V any](out io.Writer, value V) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	var line strings.Builder
	for _, r := range string(data) {
		if unicode.IsPrint(r) {
			line.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&line, `\u%04x`, unit)
		}
	}
	_, err = fmt.Fprintln(out, line.String())
	return err
}
