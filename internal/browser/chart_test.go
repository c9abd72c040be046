package browser

import (
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestChartsShowWhatThePoolHas(t *testing.T) {
	tab := open(t, demoURL+"?pool=thumbnails")
	expect(tab, keys(".chart"), []string{"throughput", "queue", "workers", "waiting", "running"})
	expect(tab, keys(byKey("workers")+" .legend li"), []string{"workers", "busy", "limit"})
	expect(tab, keys(byKey("running")+" .legend li"), []string{"median", "p99"})
	for _, series := range []string{byKey("throughput", "completed"), byKey("workers", "limit"), byKey("running", "p99")} {
		waitFor(tab, element(series+" .line")+".getBBox().width > 0", true)
	}
	waitFor(tab, count("#running li:not(.unnamed)")+" > 0", true)
	expect(tab, shows("#facts dt", "Accepted"), true)

	tab.visit(demoURL + "?pool=reminders")
	expect(tab, keys(".chart"), []string{"throughput", "queue", "workers"})
	expect(tab, count("#tasks"), 0)
}

// openFullChart shows one chart of 15 minutes, in which sample i is i milliseconds but sample 897 is missing.
func openFullChart(t *testing.T) *tab {
	t.Helper()
	const samples = 900
	start := time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC)
	times := make([]int64, samples)
	values := make([]any, samples)
	for i := range samples {
		times[i] = start.Add(time.Duration(i) * time.Second).UnixMilli()
		values[i] = float64(i) / 1000
	}
	values[897] = nil

	p := startProxy(t)
	p.edit(func(data map[string]any) {
		data["times"] = times
		data["charts"] = []map[string]any{{
			"id": "waiting", "title": "Waiting", "unit": "seconds",
			"series": []map[string]any{{"name": "median", "values": values}},
		}}
	})
	tab := open(t, p.url+"?pool=reports")
	waitFor(tab, texts(".legend b"), []string{"899 ms"})
	return tab
}

func TestChartHasLabelledAxesAndLeavesGaps(t *testing.T) {
	tab := openFullChart(t)
	expect(tab, texts(".values text"), []string{"0", "500 ms", "1 s"})
	expect(tab, texts(".times text")+`.filter(text => /^\d\d:\d\d$/.test(text)).length >= 5`, true)
	expect(tab, element(".lines .line")+".getAttribute('d').match(/M/g).length", 2)
}

func TestChartGivesValuesUnderThePointer(t *testing.T) {
	tab := openFullChart(t)
	tab.run(element(".chart svg") + ".scrollIntoView({block: 'center'})")
	line := eval[struct{ X, Y, Width float64 }](tab,
		fmt.Sprintf("(box => ({X: box.x, Y: box.y, Width: box.width}))(%s.getBoundingClientRect())", element(".lines .line")))

	tab.do(chromedp.MouseEvent("mouseMoved", line.X+line.Width/2, line.Y+20))
	waitFor(tab, fmt.Sprintf("Math.abs(parseInt(%s[0]) - 450) <= 2", texts(".legend b")), true)
	expect(tab, shows(".moment", "at "), true)
	expect(tab, count(".dots circle"), 1)

	tab.do(chromedp.MouseEvent("mouseMoved", 1, 1))
	waitFor(tab, texts(".moment, .legend b"), []string{"latest", "899 ms"})
}

func TestChartGivesValuesByKeyboard(t *testing.T) {
	tab := openFullChart(t)
	tab.run(element(".chart svg") + ".focus()")
	for _, step := range []struct{ key, want string }{
		{kb.ArrowLeft, "898 ms"},
		{kb.ArrowLeft, "–"},
		{kb.Escape, "899 ms"},
		{kb.Home, "0 s"},
		{kb.ArrowLeft, "0 s"},
		{kb.PageUp, "60 ms"},
		{kb.ArrowRight, "61 ms"},
	} {
		tab.do(chromedp.KeyEvent(step.key))
		expect(tab, texts(".legend b"), []string{step.want})
	}
	tab.waitForUpdate()
	expect(tab, "document.activeElement.ariaValueText.endsWith('median 61 ms')", true)
}
