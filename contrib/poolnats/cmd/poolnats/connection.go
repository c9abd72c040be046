package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// settings say how to reach a server. The tags are those of the nats tool's context files.
type settings struct {
	URL         string `json:"url"`
	User        string `json:"user"`
	Password    string `json:"password"`
	Token       string `json:"token"`
	Creds       string `json:"creds"`
	NKey        string `json:"nkey"`
	Cert        string `json:"cert"`
	Key         string `json:"key"`
	CA          string `json:"ca"`
	TLSFirst    bool   `json:"tls_first"`
	Domain      string `json:"jetstream_domain"`
	APIPrefix   string `json:"jetstream_api_prefix"`
	InboxPrefix string `json:"inbox_prefix"`

	// These are refused, since to ignore them could reach another server than the nats tool does.
	NSC        string `json:"nsc"`
	SocksProxy string `json:"socks_proxy"`
}

// connection is what the flags and the environment say.
type connection struct {
	settings
	timeout   time.Duration
	context   string
	noContext bool
	home      string
	configDir string
}

// register defines the flags, with the environment's variables as their defaults.
func (c *connection) register(flags *flag.FlagSet, getenv func(string) string) error {
	c.home = cmp.Or(getenv("HOME"), getenv("USERPROFILE"))
	c.configDir = filepath.Join(cmp.Or(getenv("XDG_CONFIG_HOME"), filepath.Join(c.home, ".config")), "nats")
	c.SocksProxy = getenv("NATS_SOCKS_PROXY")

	flags.StringVar(&c.URL, "s", getenv("NATS_URL"), "")
	flags.StringVar(&c.URL, "server", getenv("NATS_URL"), "")
	flags.StringVar(&c.User, "user", getenv("NATS_USER"), "")
	flags.StringVar(&c.Password, "password", getenv("NATS_PASSWORD"), "")
	flags.StringVar(&c.Token, "token", getenv("NATS_TOKEN"), "")
	flags.StringVar(&c.Creds, "creds", getenv("NATS_CREDS"), "")
	flags.StringVar(&c.NKey, "nkey", getenv("NATS_NKEY"), "")
	flags.StringVar(&c.Cert, "tlscert", getenv("NATS_CERT"), "")
	flags.StringVar(&c.Key, "tlskey", getenv("NATS_KEY"), "")
	flags.StringVar(&c.CA, "tlsca", getenv("NATS_CA"), "")
	flags.BoolVar(&c.TLSFirst, "tlsfirst", false, "")
	flags.StringVar(&c.Domain, "js-domain", "", "")
	flags.StringVar(&c.APIPrefix, "js-api-prefix", "", "")
	flags.StringVar(&c.InboxPrefix, "inbox-prefix", "", "")
	flags.StringVar(&c.context, "context", getenv("NATS_CONTEXT"), "")
	flags.BoolVar(&c.noContext, "no-context", false, "")

	timeout, err := time.ParseDuration(cmp.Or(getenv("NATS_TIMEOUT"), "5s"))
	if err != nil {
		return fmt.Errorf("NATS_TIMEOUT: %w", err)
	}
	flags.DurationVar(&c.timeout, "timeout", timeout, "")
	return nil
}

func (c *connection) open() (jetstream.JetStream, error) {
	saved, err := c.readContext()
	if err != nil {
		return nil, err
	}
	s := c.withFallback(saved)
	options, err := s.options()
	if err != nil {
		return nil, err
	}
	// Without a handler the client would print the server's words as they are.
	ignoreErrors := nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})
	options = append(options, nats.Name("poolnats"), nats.Timeout(c.timeout), ignoreErrors)
	conn, err := nats.Connect(cmp.Or(s.URL, nats.DefaultURL), options...)
	if err != nil {
		return nil, fmt.Errorf("connecting: %w", err)
	}

	var js jetstream.JetStream
	timeout := jetstream.WithDefaultTimeout(c.timeout)
	switch {
	case s.Domain != "":
		js, err = jetstream.NewWithDomain(conn, s.Domain, timeout)
	case s.APIPrefix != "":
		js, err = jetstream.NewWithAPIPrefix(conn, s.APIPrefix, timeout)
	default:
		js, err = jetstream.New(conn, timeout)
	}
	if err != nil {
		conn.Close()
	}
	return js, err
}

// readContext returns the named context, or else the selected one, if any.
func (c *connection) readContext() (settings, error) {
	if c.noContext {
		return settings{}, nil
	}
	name := c.context
	if name == "" {
		selected, err := os.ReadFile(filepath.Join(c.configDir, "context.txt"))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return settings{}, err
		}
		name = strings.TrimSpace(string(selected))
	}
	if name == "" {
		return settings{}, nil
	}

	var s settings
	text, err := os.ReadFile(filepath.Join(c.configDir, "context", name+".json"))
	if err == nil {
		err = json.Unmarshal(text, &s)
	}
	if err != nil {
		return settings{}, fmt.Errorf("context %q: %w", name, err)
	}
	for _, path := range []*string{&s.Creds, &s.NKey, &s.Cert, &s.Key, &s.CA} {
		if rest, ok := strings.CutPrefix(*path, "~/"); ok {
			*path = filepath.Join(c.home, rest)
		}
	}
	return s, nil
}

// withFallback fills in what s leaves empty from the settings of a saved context.
func (s settings) withFallback(saved settings) settings {
	// Of several kinds of credentials only one is used, which must be the one that was given.
	if cmp.Or(s.User, s.Token, s.Creds, s.NKey) == "" {
		s.User = saved.User
		s.Token = saved.Token
		s.Creds = saved.Creds
		s.NKey = saved.NKey
	}
	if s.Domain == "" && s.APIPrefix == "" {
		s.Domain = saved.Domain
		s.APIPrefix = saved.APIPrefix
	}
	s.URL = cmp.Or(s.URL, saved.URL)
	s.Password = cmp.Or(s.Password, saved.Password)
	s.Cert = cmp.Or(s.Cert, saved.Cert)
	s.Key = cmp.Or(s.Key, saved.Key)
	s.CA = cmp.Or(s.CA, saved.CA)
	s.TLSFirst = s.TLSFirst || saved.TLSFirst
	s.InboxPrefix = cmp.Or(s.InboxPrefix, saved.InboxPrefix)
	s.NSC = saved.NSC
	s.SocksProxy = cmp.Or(s.SocksProxy, saved.SocksProxy)
	return s
}

func (s settings) options() ([]nats.Option, error) {
	if s.NSC != "" {
		return nil, errors.New("a context with an nsc lookup is not supported: use -no-context, -s and -creds")
	}
	if s.SocksProxy != "" {
		return nil, errors.New("a SOCKS proxy is not supported")
	}
	if (s.Cert == "") != (s.Key == "") {
		return nil, errors.New("-tlscert and -tlskey must be given together")
	}

	var options []nats.Option
	switch {
	case s.User != "" && s.Password == "":
		options = append(options, nats.Token(s.User))
	case s.User != "":
		options = append(options, nats.UserInfo(s.User, s.Password))
	case s.Creds != "":
		options = append(options, nats.UserCredentials(s.Creds))
	case s.NKey != "":
		option, err := nats.NkeyOptionFromSeed(s.NKey)
		if err != nil {
			return nil, err
		}
		options = append(options, option)
	}
	if s.Token != "" {
		options = append(options, nats.Token(s.Token))
	}
	if s.Cert != "" {
		options = append(options, nats.ClientCert(s.Cert, s.Key))
	}
	if s.CA != "" {
		options = append(options, nats.RootCAs(s.CA))
	}
	if s.TLSFirst {
		options = append(options, nats.TLSHandshakeFirst())
	}
	if s.InboxPrefix != "" {
		options = append(options, nats.CustomInboxPrefix(s.InboxPrefix))
	}
	return options, nil
}

// withDenial adds the cause to a timeout, if that is a request which the server did not permit.
func withDenial(conn *nats.Conn, err error) error {
	denial := conn.LastError()
	if errors.Is(err, context.DeadlineExceeded) && errors.Is(denial, nats.ErrPermissionViolation) {
		return fmt.Errorf("%w: %w", err, denial)
	}
	return err
}
