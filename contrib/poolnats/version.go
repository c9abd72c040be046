package poolnats

import (
	"fmt"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/mod/semver"
)

// oldestServer is the first nats-server that is not known to lose tasks. Up to 2.14.5, a delayed task
// that comes due in a replicated stream deletes those that were published before it. Servers before
// 2.14 skip new tasks after a power cut, and 2.10 remembers the id of a task that it refused.
const oldestServer = "2.14.6"

// versionMetadata is where the server that answers for a stream reports its version, since 2.11.
const versionMetadata = "_nats.ver"

// checkConnectedServer refuses an old server before anything is written to it. One that only passes
// messages on, such as a leaf node of the domain that has the queue, may have any version.
func checkConnectedServer(js jetstream.JetStream) error {
	conn := js.Conn()
	hasJetStream, _ := conn.ConnectedServerJetStream()
	domain := js.Options().Domain
	inOtherDomain := domain != "" && domain != conn.ConnectedDomain()
	version := conn.ConnectedServerVersion() // empty while the client reconnects
	if !hasJetStream || inOtherDomain || version == "" {
		return nil
	}
	return checkVersion(version)
}

// checkStreamServer refuses an old leader of a stream, which need not be the connected server.
func checkStreamServer(stream jetstream.StreamConfig) error {
	version := stream.Metadata[versionMetadata]
	if version == "" {
		return oldServerError("older than 2.11")
	}
	return checkVersion(version)
}

func checkVersion(version string) error {
	v := "v" + version
	// The previews of 2.15.0 sort after 2.14.6, but need not have its fixes.
	isEarlyPreview := semver.MajorMinor(v) == "v2.15" && semver.Compare(v, "v2.15.0") < 0
	if isEarlyPreview || semver.Compare(v, "v"+oldestServer) < 0 {
		return oldServerError(version)
	}
	return nil
}

func oldServerError(version string) error {
	return fmt.Errorf("nats-server is %s, which can lose tasks that it has confirmed; upgrade every JetStream server to a release from %s on",
		version, oldestServer)
}
