//go:build withpools

package poolnats_test

import (
	"bytes"
	"net"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats"
)

// rewritingConn replaces a text in what the server sends with another of the same length. A test can
// link only one version of the server, so this stands in for the others.
type rewritingConn struct {
	net.Conn
	from, to string
}

func (c rewritingConn) Dial(network, address string) (net.Conn, error) {
	conn, err := net.Dial(network, address)
	return rewritingConn{conn, c.from, c.to}, err
}

func (c rewritingConn) Read(buffer []byte) (int, error) {
	n, err := c.Conn.Read(buffer)
	copy(buffer, bytes.ReplaceAll(buffer[:n], []byte(c.from), []byte(c.to)))
	return n, err
}

func dialRewriting(t *testing.T, url, from, to string) jetstream.JetStream {
	js, err := connect(url, nats.SetCustomDialer(rewritingConn{from: from, to: to}))
	check(t, err)
	t.Cleanup(js.Conn().Close)
	return js
}

func TestOldConnectedServerIsRefusedBeforeAnythingIsMade(t *testing.T) {
	js := dialRewriting(t, configuredServer(t, ""), `"version":"2`, `"version":"1`)
	_, err := poolnats.Open(t.Context(), js, config{Name: "jobs"})
	wantError(t, err, "nats-server is 1"+server.VERSION[1:])
	for name := range js.StreamNames(t.Context()).Name() {
		t.Errorf("%s was made", name)
	}
}

func TestOldServerBehindANewOneIsRefused(t *testing.T) {
	url := configuredServer(t, "")
	for reported, want := range map[string]string{`"_nats.ver":"1`: "is 1" + server.VERSION[1:], `"_nats.xyz":"2`: "older than 2.11"} {
		_, err := poolnats.Open(t.Context(), dialRewriting(t, url, `"_nats.ver":"2`, reported), config{Name: "jobs"})
		wantError(t, err, want)
	}
}

func TestOldLeafNodeMayLeadToANewHub(t *testing.T) {
	t.Parallel()
	hubSettings, edgeSettings := leafSettings(t, "hub", "edge")
	hub, edge := embedServer(t, hubSettings), embedServer(t, edgeSettings)
	awaitLink(hub, edge)
	js, err := jetstream.NewWithDomain(dialRewriting(t, edge.ClientURL(), `"version":"2`, `"version":"1`).Conn(), "hub")
	check(t, err)
	_, err = poolnats.Open(t.Context(), js, config{Name: "jobs"})
	check(t, err)
}
