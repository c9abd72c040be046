//go:build withpools

package poolnats_test

import (
	"bufio"
	"io"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
)

// via returns a rig that reaches the same server through link.
func (r *rig) via(link nats.CustomDialer, c config) *rig {
	return dialRig(r.TB, r.server.ClientURL(), c, nats.SetCustomDialer(link))
}

// cable is a dialer that fails while it is cut.
type cable struct{ cut atomic.Bool }

func (c *cable) Dial(network, address string) (net.Conn, error) {
	if c.cut.Load() {
		return nil, io.ErrClosedPipe
	}
	return net.Dial(network, address)
}

// slowLink is a dialer whose connections wait before each write.
type slowLink struct{ delay atomic.Int64 }

type slowConn struct {
	net.Conn
	link *slowLink
}

func (l *slowLink) Dial(network, address string) (net.Conn, error) {
	conn, err := net.Dial(network, address)
	return slowConn{conn, l}, err
}

func (c slowConn) Write(data []byte) (int, error) {
	time.Sleep(time.Duration(c.link.delay.Load()))
	return c.Conn.Write(data)
}

// lossyLink is a dialer that is shown each message, by one goroutine for each direction.
type lossyLink func(*passing)

// passing is a message on a lossyLink.
type passing struct {
	subject, reply string
	body           string // with the headers
	lost           bool
}

func (m *passing) lose() { m.lost = true }

// misdirect has the server answer a request with "no responders", as it does during an election.
func (m *passing) misdirect() { m.subject = "nobody" }

func (l lossyLink) Dial(network, address string) (net.Conn, error) {
	server, err := net.Dial(network, address)
	if err != nil {
		return nil, err
	}
	client, relay := net.Pipe()
	go l.forward(server, relay)
	go l.forward(relay, server)
	return client, nil
}

// betweenSubjectAndSize has the operations that carry a message, and how many fields each has there
// besides a reply subject.
var betweenSubjectAndSize = map[string]int{"PUB": 0, "HPUB": 1, "MSG": 1, "HMSG": 2}

func (l lossyLink) forward(to, from net.Conn) {
	defer func() { _ = to.Close() }()
	for in := bufio.NewReader(from); ; {
		frame, err := in.ReadString('\n')
		if err != nil {
			return
		}
		fields := strings.Fields(frame)
		if between, isMessage := betweenSubjectAndSize[fields[0]]; isMessage {
			size, _ := strconv.Atoi(fields[len(fields)-1])
			body := make([]byte, size+len("\r\n"))
			if _, err := io.ReadFull(in, body); err != nil {
				return
			}
			m := passing{subject: fields[1], body: string(body[:size])}
			if len(fields) > 3+between {
				m.reply = fields[2]
				if strings.HasSuffix(fields[0], "MSG") { // the subscription's number comes first
					m.reply = fields[3]
				}
			}
			if l(&m); m.lost {
				continue
			}
			fields[1] = m.subject
			frame = strings.Join(fields, " ") + "\r\n" + string(body)
		}
		if _, err := io.WriteString(to, frame); err != nil {
			return
		}
	}
}
