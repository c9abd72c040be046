package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// rig is a server, and an environment that leads the command to it.
type rig struct {
	*testing.T
	url string
	js  jetstream.JetStream
	env map[string]string
}

func newRig(t *testing.T, serverConfig string, login ...nats.Option) *rig {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "server.conf")
	check(t, os.WriteFile(file, []byte(serverConfig), 0o666))
	o, err := server.ProcessConfigFile(file)
	check(t, err)
	o.Host, o.Port, o.JetStream, o.StoreDir, o.NoSigs = "127.0.0.1", server.RANDOM_PORT, true, t.TempDir(), true
	s, err := server.NewServer(o)
	check(t, err)
	s.Start()
	t.Cleanup(s.WaitForShutdown)
	t.Cleanup(s.Shutdown)
	if !s.ReadyForConnections(time.Minute) {
		t.Fatal("the server did not start")
	}
	conn, err := nats.Connect(s.ClientURL(), login...)
	check(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	check(t, err)
	return &rig{t, s.ClientURL(), js, map[string]string{"NATS_URL": s.ClientURL(), "NATS_TIMEOUT": "1m", "HOME": t.TempDir()}}
}

func (r *rig) open(config poolnats.Config[string]) *poolnats.Queue[string] {
	config.Name = "jobs"
	queue, err := poolnats.Open(r.Context(), r.js, config)
	check(r.T, err)
	return queue
}

func (r *rig) stream(name string) jetstream.Stream {
	stream, err := r.js.Stream(r.Context(), name)
	check(r.T, err)
	return stream
}

func (r *rig) countStreams() int {
	account, err := r.js.AccountInfo(r.Context())
	check(r.T, err)
	return account.Streams
}

func (r *rig) storeLetter(header nats.Header, body string) {
	subject := r.stream("POOLGEN_DEAD_jobs").CachedInfo().Config.Subjects[0]
	_, err := r.js.PublishMsg(r.Context(), &nats.Msg{Subject: subject, Header: header, Data: []byte(body)})
	check(r.T, err)
}

// want runs the command, and checks its status and that the text is in what it prints.
func (r *rig) want(status int, text string, args ...string) (stdout string) {
	r.Helper()
	var out, errOut bytes.Buffer
	got := run(r.Context(), args, func(name string) string { return r.env[name] }, &out, &errOut)
	all := out.String() + errOut.String()
	if got != status || !strings.Contains(all, text) || (status == 0) != (errOut.Len() == 0) {
		r.Errorf("%q: got status %d, %q and on stderr %q, want %d and %q", args, got, &out, &errOut, status, text)
	}
	if !utf8.ValidString(all) || strings.ContainsFunc(all, func(c rune) bool { return c != '\n' && !unicode.IsPrint(c) }) {
		r.Errorf("%q printed %q, which could act on a terminal", args, all)
	}
	return out.String()
}

func TestCommands(t *testing.T) {
	keyed := poolnats.Config[string]{Key: func(task string) string { return task }}
	t.Run("no keys", func(t *testing.T) { testCommands(newRig(t, ""), poolnats.Config[string]{}) })
	t.Run("keys", func(t *testing.T) { testCommands(newRig(t, ""), keyed) })
	t.Run("keys in a domain", func(t *testing.T) { testCommands(newRig(t, "jetstream {domain: hub}"), keyed) })
}

func testCommands(r *rig, config poolnats.Config[string]) {
	queue := r.open(config)
	check(r.T, queue.Publish(r.Context(), "task"))
	check(r.T, queue.ScheduleCron(r.Context(), "id", "task", "@every 1h"))
	tasks := r.stream("POOLGEN_TASKS_jobs")
	original, err := tasks.GetMsg(r.Context(), 1)
	check(r.T, err)
	streams := r.countStreams()
	r.want(0, "", "dead", "jobs")
	for range 3 {
		header := nats.Header{"Poolgen-Error": {"no luck"}, "Poolgen-Deliveries": {"5"}, "Poolgen-Key": original.Header["Poolgen-Key"]}
		r.storeLetter(header, `"task"`)
	}

	r.want(0, "waiting    1\nin flight  0\ndelayed    1\ndead       3\n", "stats", "jobs")
	r.want(0, "  deliveries 5\n  error   no luck\n  body    \"task\"\n2  ", "dead", "jobs")
	r.want(0, "replayed 2\n", "replay", "jobs", "2")
	r.want(exitUsage, `"x" is not the number`, "delete", "jobs", "1", "x")
	stdout := r.want(exitFailure, "dead letter 2: ", "delete", "jobs", "2", "1", "-json")
	if want := `{"seq":1,"result":"deleted"}` + "\n"; stdout != want {
		r.Errorf("got %q, want %q", stdout, want)
	}
	r.want(0, `{"waiting":2,"in_flight":0,"delayed":1,"dead":1}`+"\n", "--json", "stats", "jobs")
	r.want(0, `{"seq":3,`, "dead", "-json", "jobs")

	replayed, err := tasks.GetMsg(r.Context(), 2)
	check(r.T, err)
	describe := func(m *jetstream.RawStreamMsg) string {
		return fmt.Sprintln(m.Subject, m.Header.Get("Poolgen-Key"), string(m.Data))
	}
	if describe(replayed) != describe(original) {
		r.Errorf("replayed %s, want %s", describe(replayed), describe(original))
	}
	if after := r.stream("POOLGEN_TASKS_jobs").CachedInfo(); !reflect.DeepEqual(after.Config, tasks.CachedInfo().Config) || after.State.Consumers > 0 {
		r.Errorf("the task stream has changed: %+v", after)
	}
	if made := r.countStreams() - streams; made != 1 {
		r.Fatalf("the command made %d streams, want only that of ids", made)
	}
	// Without this record, a replay that is repeated after a restart of the server would queue its task again.
	if ids := r.stream("POOLGEN_IDS_jobs").CachedInfo().State.Msgs; ids != 1 {
		r.Errorf("one replay recorded %d ids", ids)
	}
}

func TestNoQueueIsCreated(t *testing.T) {
	r := newRig(t, "")
	for _, args := range [][]string{{"stats", "jobs"}, {"dead", "jobs"}, {"replay", "jobs", "1"}, {"delete", "jobs", "1"}} {
		r.want(exitFailure, `poolnats: queue "jobs": there is no such queue`, args...)
	}
	r.want(exitFailure, "cannot be a queue's name", "stats", "a.*")
	if made := r.countStreams(); made > 0 {
		t.Errorf("the command made %d streams", made)
	}
}

func TestUsage(t *testing.T) {
	r := newRig(t, "")
	r.want(0, "usage: poolnats", "-h")
	r.want(0, "usage: poolnats", "help")
	r.want(exitUsage, "a command is missing")
	r.want(exitUsage, `"list" is not a command`, "list", "jobs")
	r.want(exitUsage, "one queue", "stats")
	r.want(exitUsage, "one queue", "dead", "jobs", "1")
	r.want(exitUsage, "the numbers of dead letters", "delete", "jobs")
	r.want(exitUsage, `"0" is not the number`, "replay", "jobs", "0")
	r.want(exitUsage, "must be positive", "stats", "jobs", "-timeout=0s")
	r.want(exitUsage, `not defined: -\x1b[2J`, "-\x1b[2J")
	r.want(exitFailure, `queue "-jobs"`, "stats", "--", "-jobs")
}

func TestLettersCannotActOnATerminal(t *testing.T) {
	const controls = "\x1b]0;title\a\u009b2J\x7f\b\u202e\U000e0041é"
	r := newRig(t, "")
	r.open(poolnats.Config[string]{})
	header := nats.Header{"Poolgen-Error": {controls}, "Poolgen-Id": {url.PathEscape("\r\n" + controls)}, "Trace": {controls}}
	r.storeLetter(header, controls+"\n")
	r.storeLetter(nil, "\x9b2J\xff")

	const escaped = `\x1b]0;title\a\u009b2J\x7f\b\u202e\U000e0041é`
	r.want(0, fmt.Sprintf("  id      \\r\\n%s\n  error   %[1]s\n  header  Trace: %[1]s\n  body    %[1]s\\n\n", escaped), "dead", "jobs")
	r.want(0, `body    \x9b2J\xff`, "dead", "jobs")

	var text, binary jsonLetter
	lines := json.NewDecoder(strings.NewReader(r.want(0, "", "dead", "jobs", "-json")))
	check(t, lines.Decode(&text))
	check(t, lines.Decode(&binary))
	if text.ID != "\r\n"+controls || text.Error != controls || text.Headers.Get("Trace") != controls || *text.Body != controls+"\n" {
		t.Errorf("the JSON has %#v", text)
	}
	if binary.Body != nil || string(binary.BodyBase64) != "\x9b2J\xff" {
		t.Errorf("the JSON has %#v", binary)
	}
}

func TestFlagsOverrideVariablesAndContexts(t *testing.T) {
	const users = `authorization {users: [{user: u, password: p}, {user: guest, password: p, permissions: {publish: {deny: ">"}}}]}`
	r := newRig(t, "jetstream {domain: hub}\n"+users, nats.UserInfo("u", "p"))
	r.open(poolnats.Config[string]{})
	r.want(exitFailure, "Authorization Violation", "stats", "jobs")
	r.want(0, "waiting", "stats", "jobs", "--user=u", "--password", "p", "--js-domain", "hub")
	r.want(exitFailure, "Permissions Violation", "stats", "jobs", "-user=guest", "-password=p", "-timeout=1s")

	dir := filepath.Join(r.env["HOME"], ".config", "nats")
	check(t, os.MkdirAll(filepath.Join(dir, "context"), 0o777))
	for name, text := range map[string]string{
		"context.txt":        "good\n",
		"context/good.json":  `{"user": "u", "password": "p"}`,
		"context/stale.json": `{"user": "u", "password": "old"}`,
		"context/nsc.json":   `{"nsc": "nsc://operator/account/user"}`,
	} {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	r.want(0, "waiting", "stats", "jobs")
	r.want(exitFailure, "Authorization Violation", "stats", "jobs", "-no-context")
	r.want(exitFailure, `context "absent"`, "stats", "jobs", "-context=absent")
	r.want(exitFailure, "not supported", "stats", "jobs", "-context=nsc")
	r.env["NATS_CONTEXT"] = "stale"
	r.want(exitFailure, "Authorization Violation", "stats", "jobs")
	r.env["NATS_PASSWORD"] = "p"
	r.want(0, "waiting", "stats", "jobs")
	r.want(exitFailure, "Authorization Violation", "stats", "jobs", "-password=wrong")
	r.want(0, "waiting", "stats", "jobs", "-no-context", "-s", strings.Replace(r.url, "//", "//u:p@", 1))
}

func TestTokens(t *testing.T) {
	r := newRig(t, "authorization {token: secret}", nats.Token("secret"))
	r.open(poolnats.Config[string]{})
	r.want(0, "waiting", "stats", "jobs", "-token=secret")
	r.want(0, "waiting", "stats", "jobs", "-user=secret")
	for _, flag := range []string{"-creds", "-nkey", "-tlsca"} {
		r.want(exitFailure, "absent.file", "stats", "jobs", flag, filepath.Join(t.TempDir(), "absent.file"))
	}
}

func TestTheServerIsNotLinked(t *testing.T) {
	t.Parallel()
	packages, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	check(t, err)
	if !bytes.Contains(packages, []byte("nats.go/jetstream")) || bytes.Contains(packages, []byte("nats-server")) {
		t.Errorf("the command depends on:\n%s", packages)
	}
}
