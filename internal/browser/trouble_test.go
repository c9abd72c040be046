package browser

import (
	"fmt"
	"testing"
)

func (tab *tab) waitForAllTroubles() {
	tab.t.Helper()
	for pool, kind := range troubles {
		waitFor(tab, count(byKey(pool, kind)), 1)
	}
}

// Diagnoses take up to 40 seconds of the demo's life, most of which the tests of earlier files have spent.
func TestOverviewListsTroubledPoolsFirst(t *testing.T) {
	tab := open(t, demoURL)
	tab.waitForAllTroubles()
	waitFor(tab, keys(".row:not(.trouble)"), untroubled)
	expect(tab, count(".row:not(.trouble) + .trouble"), 0)
	waitFor(tab, texts("#verdict"), []string{fmt.Sprintf("%d of %d pools in trouble", len(troubles), demoPools)})
}

func TestPoolPageExplainsItsTrouble(t *testing.T) {
	tab := open(t, demoURL)
	for pool, kind := range troubles {
		tab.visit(demoURL + "?pool=" + pool)
		parts := texts("#diagnoses " + byKey(kind) + " :is(.title, .detail, .remedy)")
		waitFor(tab, parts+".filter(text => text !== '').length", 3)
	}
}
