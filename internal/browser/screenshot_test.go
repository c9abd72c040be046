package browser

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

var screenshots = flag.String("screenshots", "", "write screenshots to this `folder`")

// TestScreenshots writes pictures to look at, among them the README's.
func TestScreenshots(t *testing.T) {
	if *screenshots == "" {
		t.Skip("needs -screenshots")
	}
	check(t, os.MkdirAll(*screenshots, 0o755))
	tab := open(t, demoURL)
	tab.waitForAllTroubles()
	waitFor(tab, element(".recent .line")+".getBBox().width >= 59", true) // a whole minute
	tab.saveScreenshots("overview")

	tab.visit(demoURL + "?pool=search")
	tab.saveScreenshots("troubled")

	tab.visit(demoURL + "?pool=thumbnails")
	tab.run(element(".chart svg") + ".focus()")
	tab.do(chromedp.KeyEvent(kb.Home + kb.ArrowRight + kb.ArrowRight))
	tab.saveScreenshots("healthy")

	p := startProxy(t)
	tab.visit(p.url + "?filter=ports")
	tab.requestsMayFail = true
	p.answerWith(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	waitFor(tab, count("#lost"), 1)
	tab.saveScreenshots("lost")
}

// saveScreenshots saves the whole page at both widths and in both themes.
func (tab *tab) saveScreenshots(page string) {
	tab.t.Helper()
	for size, width := range map[string]int64{"wide": wideWidth, "phone": phoneWidth} {
		for _, theme := range []string{"light", "dark"} {
			tab.do(chromedp.EmulateViewport(width, height))
			tab.preferTheme(theme)
			tab.run("scrollTo(0, 0)")
			shot, err := try(tab, chromedp.FullScreenshot(100))
			check(tab.t, err)
			name := fmt.Sprintf("%s-%s-%s.png", page, size, theme)
			check(tab.t, os.WriteFile(filepath.Join(*screenshots, name), shot, 0o644))
		}
	}
}
