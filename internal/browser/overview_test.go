package browser

import (
	"strconv"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// filterBy presses the filter's shortcut, and types text.
func (tab *tab) filterBy(text string) {
	tab.t.Helper()
	// Unlike a keyboard, chromedp.KeyEvent would type the slash even though the page prevents that.
	_, err := chromedp.Call(tab.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: kb.KeyDown, Key: "/", Text: "/"})
	check(tab.t, err)
	tab.do(chromedp.KeyEvent(text))
}

func TestOverviewShowsEachPoolsFigures(t *testing.T) {
	p := startProxy(t)
	p.edit(func(data map[string]any) {
		data["pools"] = []map[string]any{{
			"id": "Fetch", "name": "Fetch", "state": "Running", "paused": true,
			"busy": 2, "limit": 8, "queued": 1204, "capacity": nil,
			"completedPerSecond": 12.54, "failedPerSecond": 0.3,
			"recent": []int{0, 10, 5}, "diagnoses": []any{},
		}}
	})
	tab := open(t, p.url)
	expect(tab, texts(".row :is(.name, .state, b, .limit)"), []string{"Fetch", "Paused", "2", "of 8", "1,204", "no limit", "12.5", "0.3"})
	expect(tab, element(".row .meter span")+".style.width", "25%")
	expect(tab, element(".recent .line")+".getAttribute('d')", "M57.0 30.0L58.0 0.0L59.0 15.0h0")
	expect(tab, texts("#verdict"), []string{"1 pool, none in trouble"})
}

func TestFilterNarrowsByName(t *testing.T) {
	tab := open(t, demoURL)
	expect(tab, count(".row"), demoPools)

	tab.filterBy("PORTS")
	waitFor(tab, keys(".row"), []string{"exports", "reports"})

	tab.do(chromedp.KeyEvent("x"))
	waitFor(tab, shows("#empty", "No pool's name contains “PORTSx”"), true)
	expect(tab, count(".row"), 0)

	tab.do(chromedp.KeyEvent(kb.Backspace), chromedp.Reload())
	waitFor(tab, keys(".row"), []string{"exports", "reports"})
	expect(tab, element("#filter")+".value", "PORTS")
	expect(tab, count("#empty"), 0)
}

func TestKeyboardReachesAPoolAndGoesBack(t *testing.T) {
	tab := open(t, startProxy(t).url)
	tab.filterBy("thumb")
	tab.do(chromedp.KeyEvent(kb.Tab))
	expect(tab, "document.activeElement.textContent", "thumbnails")
	expect(tab, "getComputedStyle(document.activeElement).outlineStyle", "solid")

	tab.do(chromedp.KeyEvent(kb.Enter))
	waitFor(tab, texts("h1"), []string{"thumbnails"})

	tab.run("history.back()")
	waitFor(tab, keys(".row"), []string{"thumbnails"})
	tab.waitForUpdate()
}

func TestOverviewSaysThatThereAreNoPools(t *testing.T) {
	p := startProxy(t)
	p.edit(func(data map[string]any) { data["pools"] = []any{} })
	tab := open(t, p.url)
	expect(tab, shows("#empty", "This page has no pools"), true)
	expect(tab, count("#list"), 0)
}

func TestOverviewShowsTwoHundredPools(t *testing.T) {
	const pools = 200
	crowded := startOwnDemo(t, "-extra", strconv.Itoa(pools-demoPools))
	tab := open(t, demoURL)

	// The frame that first has the rows has been painted when the next one begins.
	_, err := chromedp.Call(tab.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: `window.painted = new Promise(resolve => {
			const poll = () => requestAnimationFrame(document.querySelector(".row") ? () => resolve(performance.now()) : poll);
			requestAnimationFrame(poll);
		})`,
	})
	check(t, err)

	tab.visit(crowded.url) // another port, so nothing is cached
	expect(tab, count(".row"), pools)
	milliseconds, err := try(tab, chromedp.Evaluate[float64]("painted", chromedp.EvalAwaitPromise))
	check(t, err)
	t.Logf("%d pools were painted %.0f ms after the navigation began", pools, milliseconds)
}
