package browser

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

var screenshots = flag.String("screenshots", "", "write screenshots to this `folder`")

func (tab *tab) preferTheme(theme string) {
	tab.t.Helper()
	_, err := chromedp.Call(tab.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}},
	})
	check(tab.t, err)
}

func TestPagesFitAPhone(t *testing.T) {
	tab := open(t, demoURL)
	tab.do(chromedp.EmulateViewport(phoneWidth, height))
	for _, query := range []string{"", "?pool=thumbnails", "?pool=exports"} {
		tab.visit(demoURL + query)
		overflowing := fmt.Sprintf("%s.filter(e => e.getBoundingClientRect().right > %d)", visible("body *"), phoneWidth)
		expect(tab, overflowing+".map(e => e.outerHTML)", []string{})
	}
}

func TestPageFollowsThePreferredTheme(t *testing.T) {
	tab := open(t, demoURL)
	const red = `parseInt(getComputedStyle(document.body).backgroundColor.slice("rgb(".length))`
	tab.preferTheme("dark")
	waitFor(tab, red+" < 50", true)
	tab.preferTheme("light")
	waitFor(tab, red+" > 200", true)
}

func TestScreenshots(t *testing.T) {
	if *screenshots == "" {
		t.Skip("needs -screenshots")
	}
	check(t, os.MkdirAll(*screenshots, 0o755))
	tab := open(t, demoURL)
	tab.waitForAllTroubles()
	waitFor(tab, element(".recent .line")+".getBBox().width >= 59", true) // a whole minute

	for page, query := range map[string]string{"overview": "", "healthy": "?pool=thumbnails", "troubled": "?pool=search"} {
		for size, width := range map[string]int64{"wide": wideWidth, "phone": phoneWidth} {
			for _, theme := range []string{"light", "dark"} {
				tab.do(chromedp.EmulateViewport(width, height))
				tab.preferTheme(theme)
				tab.visit(demoURL + query)
				png, err := try(tab, chromedp.FullScreenshot(100))
				check(t, err)
				name := fmt.Sprintf("%s-%s-%s.png", page, size, theme)
				check(t, os.WriteFile(filepath.Join(*screenshots, name), png, 0o644))
			}
		}
	}
}
