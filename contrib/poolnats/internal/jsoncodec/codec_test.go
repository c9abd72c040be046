package jsoncodec

import (
	"encoding/json"
	"math/big"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"testing"
	"time"
)

// with is a task of one field.
type with[V any] struct{ V V }

func encodes[T any](task T) error {
	_, err := NewEncoder[T]()(task)
	return err
}

func encodesField[V any](v V) error { return encodes(with[V]{v}) }

type invoice struct {
	Customer string
	total    int
}

type logEntry struct {
	time.Time
	Text string
}

type (
	left  struct{ ID int }
	right struct{ ID int }
	both  struct {
		left
		right
	}
)

// degrees encodes itself, and forgets its unit.
type degrees struct {
	value int
	unit  string
}

func (d degrees) MarshalText() ([]byte, error) { return []byte(strconv.Itoa(d.value)), nil }

func (d *degrees) UnmarshalText(text []byte) (err error) {
	d.value, err = strconv.Atoi(string(text))
	return err
}

// ring decodes to a cycle.
type ring struct{ next *ring }

func (*ring) MarshalText() ([]byte, error) { return nil, nil }
func (r *ring) UnmarshalText([]byte) error { r.next = r; return nil }

// level takes all that is negative for zero.
type level int

func (l level) IsZero() bool { return l <= 0 }

func TestEncoderRefusesWhatWouldChange(t *testing.T) {
	type optional struct {
		L level `json:",omitzero"`
	}
	for _, c := range []struct {
		err          error
		path, advice string
	}{
		{encodes(invoice{total: 1}), "task.total ", `export it, or tag it json:"-"`},
		{encodes(&invoice{total: 1}), "task.total ", "export it"},
		{encodesField(map[string][]invoice{"eu": {{}, {total: 1}}}), `task.V["eu"][1].total `, "export it"},
		{encodesField[any](7), "task.V ", "the int in an interface into float64, so use a concrete type"},
		{encodesField[any]([]any{left{}}), "task.V[0] ", "concrete type"},
		{encodesField[any]((*int)(nil)), "task.V ", "concrete type"},
		{encodesField[error](&net.AddrError{}), ".V ", "could not decode"},
		{encodes("\xff"), "task ", "use a []byte"},
		{encodesField([]string{"", "a\xc3"}), "task.V[1] ", "use a []byte"},
		{encodesField(map[string]int{"\xfe": 1}), `task.V["\xfe"] `, "use a []byte"},
		{encodes(logEntry{time.Now(), "text"}), "task.Text ", "embedded time.Time"},
		{encodes(both{right: right{1}}), "task.right.ID ", "another value"},
		{encodesField(degrees{20, "C"}), "task.V.unit ", "encode and decode jsoncodec.degrees"},
		{encodesField(new([]int)), "task.V ", "another value"},
		{encodesField(json.Number("")), "task.V ", "another value"},
		{encodes(optional{-1}), "task.L ", "another value"},
		{encodesField(big.NewFloat(0.1)), "task.V", "big.Float"},
		{encodesField(time.Date(1880, 1, 1, 0, 0, 0, 0, time.FixedZone("", 3208))), "task.V ", "another value"},
	} {
		for _, want := range []string{c.path, c.advice, "Config.Encode"} {
			if c.err == nil || !strings.Contains(c.err.Error(), want) {
				t.Errorf("got %v, want an error with %q", c.err, want)
			}
		}
	}
}

func TestEncoderAcceptsWhatArrives(t *testing.T) {
	type sparse struct {
		List  []int          `json:",omitempty"`
		Table map[string]int `json:",omitempty"`
		When  time.Time      `json:",omitzero"`
		Cache []byte         `json:"-"`
		done  chan struct{}  `json:"-"`
	}
	type tree struct {
		left
		Children []tree
	}
	cycle := new(ring)
	cycle.next = cycle
	for name, err := range map[string]error{
		"a zero unexported field":     encodes(invoice{Customer: "c"}),
		"empty and left out":          encodes(sparse{List: []int{}, Table: map[string]int{}, Cache: []byte{1}, done: make(chan struct{})}),
		"the time now":                encodesField(time.Now()),
		"a time in a zone":            encodesField(time.Now().In(time.FixedZone("east", 3600))),
		"times as keys":               encodesField(map[time.Time]int{time.Now(): 1}),
		"an embedded time alone":      encodes(logEntry{Time: time.Now()}),
		"a big.Int":                   encodesField(*new(big.Int).Lsh(big.NewInt(1), 100)),
		"a pointer to a big.Int":      encodesField(big.NewInt(0)),
		"a big.Rat":                   encodesField(big.NewRat(4, 2)),
		"a netip.Addr":                encodesField(netip.MustParseAddr("fe80::1%eth0")),
		"a short net.IP":              encodesField(net.IP{192, 0, 2, 1}),
		"raw JSON":                    encodesField(json.RawMessage(`{ "a": "<b>" }`)),
		"no raw JSON":                 encodesField(json.RawMessage(nil)),
		"JSON's own types":            encodesField[any](map[string]any{"a": []any{1.5, "s", true, nil}}),
		"a real U+FFFD":               encodes("\ufffd and \\ufffd"),
		"bytes":                       encodes(with[[]byte]{[]byte{0xff}}),
		"a nil pointer":               encodes((*invoice)(nil)),
		"a recursive type":            encodes(tree{left{1}, []tree{{left: left{2}}}}),
		"a codec that loses nothing":  encodesField(degrees{value: 20}),
		"a codec that builds a cycle": encodes(cycle),
	} {
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestPlainTaskCostsOnlyItsEncoding(t *testing.T) {
	type order struct {
		ID    int64    `json:"id"`
		Notes []string `json:"notes,omitempty"`
		Owner *left
	}
	task, encode := order{1, []string{"a"}, &left{2}}, NewEncoder[order]()
	got := testing.AllocsPerRun(1000, func() { _, _ = encode(task) })
	// Under the race detector a sync.Pool drops some of what it gets.
	if want := testing.AllocsPerRun(1000, func() { _, _ = json.Marshal(task) }); got > want+1 {
		t.Errorf("%v allocations, and json.Marshal has %v", got, want)
	}
}

func TestDecoderTakesOneWholeValue(t *testing.T) {
	for data, want := range map[string]string{
		`{"V":{"ID":1}} ` + "\n": "",
		`{"V":{"Id2":1}}`:        `unknown field "Id2"`,
		`{"V":{}} {}`:            "after top-level value",
		`{"V":{}}}`:              "after top-level value",
		`{"V":`:                  "unexpected end",
	} {
		_, err := Decode[with[left]]([]byte(data))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", data, err, want)
		}
	}
}
