package browser

import "testing"

func TestPoolNamedScriptStaysText(t *testing.T) {
	tab := open(t, demoURL)
	link := byKey("<script>") + " a"
	expect(tab, texts(link), []string{"<script>"})
	expect(tab, "document.body.querySelectorAll('script').length", 0)

	tab.run(element(link) + ".click()")
	waitFor(tab, texts("h1"), []string{"<script>"})
	expect(tab, "document.title", "<script> · Pools")
	expect(tab, "document.body.querySelectorAll('script').length", 0)
}

func TestTasksStayText(t *testing.T) {
	const markup = "<em>photo</em> &amp; caption"
	p := startProxy(t)
	p.edit(func(data map[string]any) {
		data["tasks"] = map[string]any{
			"running": []map[string]any{{"task": markup, "seconds": 150}},
			"next":    []map[string]any{{"task": "", "seconds": nil}},
		}
	})
	tab := open(t, p.url+"?pool=thumbnails")
	expect(tab, texts("#running li span"), []string{markup, "2.5 min"})
	expect(tab, texts("#next li span"), []string{"not shown: no slog.LogValuer", ""})
}
