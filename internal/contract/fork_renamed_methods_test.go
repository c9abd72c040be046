//go:build withpools

package contract

import (
	"bytes"
	"log/slog"
	"strings"
	"testing"

	"github.com/poolgen/poolgen/internal/contract/typedpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestReplacedPanicsAreReportedThoughThePoolsMethodsAreRenamed(t *testing.T) {
	var log bytes.Buffer
	pool, err := typedpools.NewRenamedPool(pools.WithLogger(slog.New(slog.NewTextHandler(&log, nil))))
	if err != nil {
		t.Fatal(err)
	}
	if err := pool.Execute(t.Context(), typedpools.JoinsThree); err != nil {
		t.Fatal(err)
	}
	if err := pool.Close(); err == nil {
		t.Error("Close returned nil")
	}
	first := strings.Count(log.String(), `error="panic: 1"`)
	second := strings.Count(log.String(), `error="panic: 2"`)
	if first != 2 || second != 1 {
		t.Errorf("the log has the first panic %d times and the second %d times:\n%s", first, second, &log)
	}
}
