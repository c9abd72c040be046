package browser

import (
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"
)

// A proxy serves the shared demo under another prefix, and lets a test answer the page's requests for data.
type proxy struct {
	url    string
	demo   http.Handler
	answer atomic.Pointer[http.HandlerFunc]
}

func startProxy(t *testing.T) *proxy {
	t.Helper()
	needBrowser(t)
	target, err := url.Parse(demoURL)
	check(t, err)

	p := &proxy{demo: &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.URL.Path = target.Path
		},
		ErrorLog: log.New(io.Discard, "", 0), // a closing tab cancels its request
	}}
	p.forward()

	mux := http.NewServeMux()
	mux.HandleFunc("/admin/workers", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Accept") == "application/json" {
			(*p.answer.Load())(w, r)
		} else {
			p.demo.ServeHTTP(w, r)
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	p.url = server.URL + "/admin/workers"
	return p
}

func (p *proxy) answerWith(answer http.HandlerFunc) { p.answer.Store(&answer) }

// forward leaves the answers to the demo.
func (p *proxy) forward() { p.answerWith(p.demo.ServeHTTP) }

// edit changes the JSON of each of the demo's answers.
func (p *proxy) edit(change func(data map[string]any)) {
	p.answerWith(func(w http.ResponseWriter, r *http.Request) {
		recorder := httptest.NewRecorder()
		r.Header.Del("Accept-Encoding")
		p.demo.ServeHTTP(recorder, r)
		var data map[string]any
		if err := json.Unmarshal(recorder.Body.Bytes(), &data); err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		change(data)
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(data) // fails only when the tab has closed
	})
}
