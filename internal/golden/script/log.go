package script

import (
	"log/slog"
	"strings"

	"github.com/poolgen/poolgen/runtime/pools"
)

// Logging returns the option that makes each line of a pool's log a note in the transcript.
func (s *Script) Logging() pools.Option {
	return pools.WithLogger(slog.New(slog.NewTextHandler(logWriter{s}, &slog.HandlerOptions{ReplaceAttr: stabilise})))
}

// stabilise replaces what differs between runs.
func stabilise(_ []string, attr slog.Attr) slog.Attr {
	if attr.Key == slog.TimeKey {
		return slog.Attr{}
	}
	if err, ok := attr.Value.Any().(error); ok {
		return slog.String(attr.Key, Err(err))
	}
	if attr.Key == "stack" {
		return slog.String(attr.Key, describeStack(attr.Value.String()))
	}
	return attr
}

// logWriter relies on slog writing each record in one call.
type logWriter struct{ script *Script }

func (w logWriter) Write(record []byte) (int, error) {
	w.script.Note("log: " + strings.TrimSpace(string(record)))
	return len(record), nil
}
