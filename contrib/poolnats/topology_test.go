//go:build withpools

package poolnats_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
)

// embedded is a server in this process that a test can stop, and start again with other settings.
type embedded struct {
	*server.Server
	t        *testing.T
	dir      string
	port     int
	settings string // the text of its configuration file
}

func embedServer(t *testing.T, settings string) *embedded {
	e := &embedded{t: t, dir: t.TempDir(), port: server.RANDOM_PORT, settings: settings}
	e.start()
	return e
}

func (e *embedded) start() {
	file := filepath.Join(e.t.TempDir(), "server.conf")
	check(e.t, os.WriteFile(file, []byte(e.settings), 0o666))
	options, err := server.ProcessConfigFile(file)
	check(e.t, err)
	s, err := startServerWith(options, e.dir, e.port)
	check(e.t, err)
	e.t.Cleanup(func() { stopServer(s) })
	e.Server, e.port = s, s.Addr().(*net.TCPAddr).Port
}

func (e *embedded) stop() { stopServer(e.Server) }

func (e *embedded) restart() {
	e.stop()
	e.start()
}

// dial returns a rig that has not opened its queue.
func (e *embedded) dial() *rig {
	js, err := connect(e.ClientURL())
	check(e.t, err)
	e.t.Cleanup(js.Conn().Close)
	return &rig{TB: e.t, js: js}
}

func (e *embedded) open(c config) *rig { return dialRig(e.t, e.ClientURL(), c) }

func unusedAddresses(t *testing.T, n int) (addresses []string) {
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		check(t, err)
		defer func() { check(t, listener.Close()) }()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses
}

// embedCluster returns once a stream can be placed on all of its servers.
func embedCluster(t *testing.T, size int) (nodes []*embedded) {
	addresses := unusedAddresses(t, size)
	for i, address := range addresses {
		nodes = append(nodes, embedServer(t, fmt.Sprintf("server_name: node%d\ncluster: {name: test, listen: %q, routes: [nats://%s]}",
			i, address, strings.Join(addresses, ", nats://"))))
	}
	js := nodes[0].dial().js
	eventually(t, "the cluster has formed", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := js.CreateStream(ctx, jetstream.StreamConfig{Name: "formed", Replicas: size})
		return err == nil
	})
	return nodes
}

// leafSettings returns those of a hub and of a leaf node that links to it. An empty domain is none.
func leafSettings(t *testing.T, hubDomain, edgeDomain string) (hub, edge string) {
	address := unusedAddresses(t, 1)[0]
	hub = fmt.Sprintf("server_name: hub\njetstream: {domain: %q}\nleafnodes: {listen: %q}", hubDomain, address)
	edge = fmt.Sprintf("server_name: edge\njetstream: {domain: %q}\nleafnodes: {reconnect: 1, remotes: [{url: \"nats://%s\"}]}", edgeDomain, address)
	return hub, edge
}

// awaitLink waits until each server knows of the subscriptions that the other has now.
func awaitLink(a, b *embedded) {
	for _, pair := range [][2]*embedded{{a, b}, {b, a}} {
		eventually(a.t, "the link is up", func() bool { return pair[0].NumLeafNodes() > 0 })
		conn := pair[0].dial().js.Conn()
		last, err := conn.SubscribeSync(conn.NewInbox())
		check(a.t, err)
		eventually(a.t, "subscriptions cross the link", func() bool { return pair[1].GlobalAccount().SubscriptionInterest(last.Subject) })
	}
}
