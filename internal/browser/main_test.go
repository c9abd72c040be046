package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// patience bounds every wait. It is only reached by a failing test, so it allows for a very busy machine.
const patience = 2 * time.Minute

// TestMain sets these for all tests.
var (
	browser     context.Context // nil if there is no Chromium
	demoProgram string
	demoURL     string
)

func TestMain(m *testing.M) {
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M) (err error) {
	chromium, err := exec.LookPath(cmp.Or(os.Getenv("POOLGEN_CHROMIUM"), "chromium"))
	if err != nil {
		if os.Getenv("POOLGEN_REQUIRE_BROWSER") == "1" {
			return fmt.Errorf("POOLGEN_REQUIRE_BROWSER=1, but there is no browser: %w", err)
		}
		fmt.Printf("SKIPPING the browser tests: %v. Install Chromium, or set POOLGEN_CHROMIUM.\n", err)
		m.Run()
		return nil
	}

	dir, err := os.MkdirTemp("", "poolgen-browser-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	demoProgram = filepath.Join(dir, "demo.exe") // Windows needs the suffix, and the others ignore it
	if err := buildDemo(demoProgram); err != nil {
		return err
	}
	shared, err := startDemo()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, shared.stop()) }()
	demoURL = shared.url

	var stopBrowser context.CancelFunc
	browser, stopBrowser, err = startBrowser(chromium)
	if err != nil {
		return err
	}
	defer stopBrowser()

	m.Run() // the test binary exits with its result
	return nil
}

// startBrowser starts Chromium with an empty profile. The driver's defaults turn off its background
// requests, and its sandbox only for root, which Chromium otherwise refuses.
func startBrowser(program string) (context.Context, context.CancelFunc, error) {
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(program),
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("hide-scrollbars", true),
		chromedp.Flag("disable-lcd-text", true), // grey edges make screenshots smaller
		chromedp.WSURLReadTimeout(patience),
	)
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, _ := chromedp.NewContext(allocator) // it ends with the allocator
	if err := chromedp.Do(ctx); err != nil {
		stop()
		return nil, nil, fmt.Errorf("starting %s: %w", program, err)
	}
	return ctx, stop, nil
}

func needBrowser(t *testing.T) {
	t.Helper()
	if browser == nil {
		t.Skip("there is no Chromium")
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
