//go:build withpools

package launched

import (
	"context"
	"runtime/debug"
	"testing"
)

func TestPasses(t *testing.T) {
	pool, err := NewEchoPool(func(_ context.Context, n int) (int, error) { return n, nil })
	if err != nil {
		t.Fatal(err)
	}
	defer pool.Close()
	if got, err := pool.Call(t.Context(), 7); got != 7 || err != nil {
		t.Errorf("got %d, %v", got, err)
	}
	info, _ := debug.ReadBuildInfo()
	t.Log(info.Settings)
}

func TestFails(t *testing.T) { t.Error("as planned") }
