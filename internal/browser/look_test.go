package browser

import (
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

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
