package browser

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// selectText selects the text of an element, and returns it once the page has noticed.
func (tab *tab) selectText(selector string) string {
	tab.t.Helper()
	tab.run(fmt.Sprintf("getSelection().selectAllChildren(%s)", element(selector)))
	waitFor(tab, shows("#connection", "except the selection"), true)
	return eval[string](tab, element(selector)+".textContent")
}

// orderByID returns an edit that sorts the overview's pools, downwards for a negative direction.
func orderByID(direction int) func(map[string]any) {
	id := func(pool any) string { return pool.(map[string]any)["id"].(string) }
	return func(data map[string]any) {
		slices.SortFunc(data["pools"].([]any), func(a, b any) int { return direction * strings.Compare(id(a), id(b)) })
	}
}

func TestReorderingKeepsFilterScrollSelectionAndFocus(t *testing.T) {
	matching := []string{"<script>", "emails", "exports", "payments", "reminders", "reports", "search", "thumbnails", "uploads", "webhooks"}
	p := startProxy(t)
	p.edit(orderByID(1))
	tab := open(t, p.url)
	tab.do(chromedp.EmulateViewport(phoneWidth, height/2))
	tab.filterBy("s")
	waitFor(tab, keys(".row"), matching)

	tab.run(element(byKey("uploads")+" a") + ".focus()")
	tab.selectText(byKey("payments") + " a")
	tab.run("scrollTo(0, 300)")

	p.edit(orderByID(-1))
	slices.Reverse(matching)
	waitFor(tab, keys(".row")+"[0]", matching[0])
	expect(tab, element("#filter")+".value", "s")
	expect(tab, "scrollY", 300)
	expect(tab, "getSelection().toString()", "payments")
	expect(tab, "document.activeElement.textContent", "uploads")

	// The focused and the selected row could not pass each other until now.
	tab.run("getSelection().removeAllRanges()")
	waitFor(tab, keys(".row"), matching)
}

func TestSelectedFigureStaysUntilItIsReleased(t *testing.T) {
	p := startProxy(t)
	tab := open(t, p.url+"?pool=reports")
	selected := tab.selectText("#figures .queue b")
	tab.run("scrollTo(0, 100)")

	p.edit(func(data map[string]any) {
		data["busy"] = 7
		data["queued"] = 42
	})
	waitFor(tab, texts("#figures .workers b"), []string{"7"})
	expect(tab, "getSelection().toString()", selected)
	expect(tab, "scrollY", 100)

	tab.run("getSelection().removeAllRanges()")
	waitFor(tab, texts("#figures .queue b"), []string{"42"})
}
