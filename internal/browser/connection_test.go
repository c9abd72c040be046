package browser

import (
	"fmt"
	"net/http"
	"testing"
)

func TestPageSaysThatTheProcessHasEnded(t *testing.T) {
	own := startOwnDemo(t)
	tab := open(t, own.url)
	tab.requestsMayFail = true

	check(t, own.stop())
	waitFor(tab, shows("#lost", "The process is not answering. The last request failed. The figures below are from"), true)
	expect(tab, texts("#connection"), []string{"No answer"})
	expect(tab, count(".row"), demoPools)
}

func TestPageRecoversFromALostConnection(t *testing.T) {
	for _, test := range []struct {
		name   string
		answer http.HandlerFunc
		want   string
	}{
		{"dropped", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "The last request failed"},
		{"hanging", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, "A request is hanging"},
		{"bad gateway", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }, "HTTP status 502"},
		{"login page", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<h1>Log in</h1>") }, "HTTP status 200 and no figures"},
	} {
		t.Run(test.name, func(t *testing.T) {
			p := startProxy(t)
			tab := open(t, p.url)
			tab.requestsMayFail = true

			p.answerWith(test.answer)
			waitFor(tab, shows("#lost", test.want), true)

			p.forward()
			waitFor(tab, texts("#connection, #lost"), []string{"Live"})
		})
	}
}

func TestPageSaysThatItsPoolWasRemoved(t *testing.T) {
	p := startProxy(t)
	tab := open(t, p.url+"?pool=reports")
	tab.requestsMayFail = true

	p.answerWith(func(w http.ResponseWriter, r *http.Request) {
		r.URL.RawQuery = "pool=unknown"
		p.demo.ServeHTTP(w, r)
	})
	waitFor(tab, shows("#missing", "There is no pool named “reports”"), true)
	expect(tab, count("#report"), 0)

	p.forward()
	waitFor(tab, texts("h1, #missing"), []string{"reports"})
}
